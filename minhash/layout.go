package minhash

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"

	"github.com/hashloom/hashloom/internal/mixhash"
)

// A layout is how an index holds a signature: compact, or in only four bits a
// value if a band then still has enough bits to be rare.
type layout struct {
	values, valueBits, bandBits int
	size                        int // in bytes
	secret                      [2]uint64
}

func newLayout(values, rows int) layout {
	const enoughBits = 24
	l := layout{values: values, valueBits: 8, secret: [2]uint64{rand.Uint64(), rand.Uint64() | 1}}
	if 4*rows >= enoughBits && values%16 == 0 {
		l.valueBits = 4
	}
	l.bandBits, l.size = rows*l.valueBits, values*l.valueBits/8
	return l
}

// pack returns s in this layout, in the memory of buffer.
func (l *layout) pack(buffer []byte, s Signature) []byte {
	packed := s.AppendCompact(buffer[:0])
	for i := 0; l.valueBits == 4 && i < l.size; i += 4 {
		x := binary.LittleEndian.Uint64(packed[2*i:]) & 0x0f0f0f0f0f0f0f0f
		x = (x | x>>4) & 0x00ff00ff00ff00ff
		x = (x | x>>8) & 0x0000ffff0000ffff
		binary.LittleEndian.PutUint32(packed[i:], uint32(x|x>>16))
	}
	return packed[:l.size]
}

// hash returns the hash of a band. It must be possible to read 8 bytes past packed.
func (l *layout) hash(packed []byte, band int) uint64 {
	const step = 56
	hash := l.secret[0]
	for at, left := uint(band*l.bandBits), l.bandBits; left > 0; at, left = at+step, left-step {
		word := binary.LittleEndian.Uint64(packed[at/8:at/8+8]) >> (at % 8)
		hash = mixhash.Fold(word<<((64-min(left, step))&63)^hash, l.secret[1])
	}
	return hash * 0x9e3779b97f4a7c15
}

func (l *layout) agreement(a, b []byte) (equal int) {
	const low = 0x7777777777777777
	if l.valueBits == 8 {
		return Agreement(a, b)
	}
	for i := 0; i < l.size; i += 8 {
		x := binary.LittleEndian.Uint64(a[i:]) ^ binary.LittleEndian.Uint64(b[i:])
		equal += bits.OnesCount64(^(x&low + low | x | low))
	}
	return equal
}

// estimate returns the similarity, allowing for the values that agree by chance.
func (l *layout) estimate(equal int) float64 {
	byChance := 1 / float64(int(1)<<l.valueBits)
	return max(0, (float64(equal)/float64(l.values)-byChance)/(1-byChance))
}
