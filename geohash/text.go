package geohash

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/hashloom/hashloom/internal/view"
)

const (
	// MaxChars is the length of the longest geohash, whose cell is under 4 cm wide.
	MaxChars = 12
	// CharBits is the number of bits in one character.
	CharBits = 5

	alphabet = "0123456789bcdefghjkmnpqrstuvwxyz"
)

// Two characters hold five bits of the column and five of the row, so text is
// made and read in pairs, and no bits are interleaved.
var (
	// pairs is indexed by column bits << 5 | row bits.
	pairs [1 << 10]uint16
	// halves gives what the first and the second character of a pair add to the
	// column, in the high word, and to the row.
	halves [2][256]uint64
)

const notInAlphabet = 1 << 63

func init() {
	for b := range 256 {
		halves[0][b], halves[1][b] = notInAlphabet, notInAlphabet
	}
	for value := range uint64(len(pairs)) {
		first, second := alphabet[value>>CharBits], alphabet[value%32]
		x, y := deinterleave(value)
		pairs[x<<CharBits|y] = uint16(first) | uint16(second)<<8
		for i, char := range []byte{first, second} {
			if other := value >> (CharBits * i) % 32; other == 0 {
				halves[i][char] = uint64(x)<<32 | uint64(y)
				halves[i][unicode.ToUpper(rune(char))] = halves[i][char]
			}
		}
	}
}

// Encode returns the geohash of a point, of 1 to [MaxChars] characters.
func Encode(lat, lon float64, chars int) (string, error) {
	text, err := AppendEncode(make([]byte, 0, MaxChars), lat, lon, chars)
	return view.String(text), err
}

// AppendEncode appends what [Encode] returns to dst.
func AppendEncode(dst []byte, lat, lon float64, chars int) ([]byte, error) {
	x, y := rawColumn(lon), rawRow(lat)
	if (x|y)>>32 == 0 && chars == MaxChars && cap(dst)-len(dst) >= MaxChars {
		putText((*[MaxChars]byte)(dst[len(dst):cap(dst)]), uint32(x), uint32(y))
		return dst[:len(dst)+MaxChars], nil
	}
	if !onMap(lat, lon) {
		return dst, Point{lat, lon}.Validate()
	}
	if chars < 1 || chars > MaxChars {
		return dst, fmt.Errorf("the precision must be from 1 to %d characters, not %d", MaxChars, chars)
	}
	return appendText(dst, capped(x), capped(y), chars), nil
}

func appendText(dst []byte, x, y uint32, chars int) []byte {
	var text [MaxChars]byte
	putText(&text, x, y)
	return append(dst, text[:chars]...)
}

func putText(text *[MaxChars]byte, x, y uint32) {
	// Each row's group lands beside its column's, for every other pair at once.
	const groups = 31<<22 | 31<<12 | 31<<2
	even, odd := x&(groups<<CharBits)|y>>CharBits&groups, x&groups<<CharBits|y&groups
	put := func(i int, both uint32) { binary.LittleEndian.PutUint16(text[2*i:], pairs[both%1024]) }
	put(0, even>>22)
	put(1, odd>>22)
	put(2, even>>12)
	put(3, odd>>12)
	put(4, even>>2)
	put(5, odd>>2)
}

// Parse returns the cell that a geohash names. Letter case does not count.
func Parse(hash string) (Cell, error) {
	if len(hash) < 1 || len(hash) > MaxChars {
		return Cell{}, parseError(hash)
	}
	var both, faults uint64
	i := 0
	for ; i+1 < len(hash); i += 2 {
		pair := halves[0][hash[i]] | halves[1][hash[i+1]]
		both, faults = both<<CharBits|pair, faults|pair
	}
	if i < len(hash) {
		both, faults, i = both<<CharBits|halves[0][hash[i]], faults|halves[0][hash[i]], i+2
	}
	if faults >= notInAlphabet {
		return Cell{}, parseError(hash)
	}
	both <<= (32 - CharBits*uint(i)/2) & 63
	return Cell{uint32(both >> 32), uint32(both), uint8(CharBits * len(hash))}, nil
}

func parseError(hash string) error {
	for _, char := range hash {
		if char > unicode.MaxASCII || !strings.ContainsRune(alphabet, unicode.ToLower(char)) {
			return fmt.Errorf("%.40q has the character %q; a geohash has digits, and letters other than a, i, l and o", strings.Clone(hash), char)
		}
	}
	if hash == "" {
		return errors.New("the hash is empty")
	}
	return fmt.Errorf("the hash has %d characters; the limit is %d", len(hash), MaxChars)
}

// Decode returns the centre of the cell that a geohash names.
func Decode(hash string) (Point, error) {
	cell, err := Parse(hash)
	return cell.Centre(), err
}

// DecodeBytes is [Decode] for a hash held as bytes.
func DecodeBytes(hash []byte) (Point, error) { return Decode(view.String(hash)) }

// Neighbors returns the geohashes round one, by [Direction]. Those that would lie
// beyond a pole are empty.
func Neighbors(hash string) (neighbors [8]string, err error) {
	cell, err := Parse(hash)
	if err != nil {
		return neighbors, err
	}
	texts := new([len(neighbors)][MaxChars]byte)
	for d := range neighbors {
		if neighbor, exists := cell.Neighbor(Direction(d)); exists {
			putText(&texts[d], neighbor.x, neighbor.y)
			neighbors[d] = view.String(texts[d][:len(hash)])
		}
	}
	return neighbors, nil
}
