package fold

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
)

// ascii holds what each ASCII character folds to, or 0 for a separator.
var ascii = func() (folded [utf8.RuneSelf]byte) {
	for _, c := range []byte("0123456789_") {
		folded[c] = c
	}
	for c := byte('a'); c <= 'z'; c++ {
		folded[c], folded[c-'a'+'A'] = c, c
	}
	return folded
}()

// foldASCIIGo folds the ASCII at the start of text, and returns its length.
func foldASCIIGo(out []byte, text string) int {
	out = out[:len(text)]
	for i := range len(text) {
		c := text[i]
		if c >= utf8.RuneSelf {
			return i
		}
		out[i] = ascii[c]
	}
	return len(text)
}

// findEdgesGo lists the places at which a run of zeros ends or starts, and
// returns their number. Folded is whole blocks.
func findEdgesGo(edges []uint32, folded []byte) (n int) {
	var inside uint64
	for base := 0; base < len(folded); base += block {
		var nonzero uint64
		bytes := (*[block]byte)(folded[base:])
		for i := 0; i < block; i += 8 {
			word := binary.LittleEndian.Uint64(bytes[i:])
			tops := (word&^topBits + ^uint64(topBits) | word) & topBits
			nonzero = nonzero>>8 | tops*0x0002040810204081&(0xff<<56)
		}
		for changes := nonzero ^ (nonzero<<1 | inside); changes != 0; changes &= changes - 1 {
			edges[n] = uint32(base + bits.TrailingZeros64(changes))
			n++
		}
		inside = nonzero >> 63
	}
	return n
}
