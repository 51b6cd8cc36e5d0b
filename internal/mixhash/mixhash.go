// Package mixhash is a 64-bit hash for keys of mixed length. From 8 to 80 bytes
// it runs the same instructions whatever the length, where other hashes lose
// more to mispredicted branches than they spend on arithmetic.
// docs/filter-format.md defines it. It is not cryptographic.
package mixhash

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
	"unsafe"
)

// The lengths that take one pass.
const (
	MinStripe = 8
	MaxStripe = 80
)

// A Secret selects one function of the family.
type Secret [12]uint64

// Random returns a secret that nobody outside the process knows.
func Random() (s Secret) {
	for i := range s {
		s[i] = rand.Uint64()
	}
	return s
}

// Sum returns the hash of key.
func (s *Secret) Sum(key string) uint64 {
	if uint(len(key)-MinStripe) > MaxStripe-MinStripe {
		return s.sumOther(key)
	}
	// Five words are spaced from the front and five from the back, so that
	// together they cover the key.
	front, last := unsafe.Pointer(unsafe.StringData(key)), len(key)-8
	back, step := unsafe.Add(front, last), last*127>>10
	hi, lo := bits.Mul64(word(front, 0)^s[0], word(back, 0)^s[1])
	h, l := bits.Mul64(word(front, step)^s[2], word(back, -step)^s[3])
	hi, lo = hi^h, lo^l
	h, l = bits.Mul64(word(front, 2*step)^s[4], word(back, -2*step)^s[5])
	hi, lo = hi^h, lo^l
	h, l = bits.Mul64(word(front, 3*step)^s[6], word(back, -3*step)^s[7])
	hi, lo = hi^h, lo^l
	h, l = bits.Mul64(word(front, 4*step)^s[8], word(back, -4*step)^s[9])
	return Fold(lo^l^s[10], hi^h^s[11]^uint64(len(key)))
}

func (s *Secret) sumOther(key string) uint64 {
	sum := uint64(len(key))
	if len(key) < MinStripe {
		var padded uint64
		for i := range len(key) {
			padded |= uint64(key[i]) << (8 * i)
		}
		hi, lo := bits.Mul64(padded^s[0], padded^s[1])
		return Fold(lo^s[10], hi^s[11]^sum)
	}
	for start := 0; start < len(key); start += MaxStripe {
		end := min(start+MaxStripe, len(key))
		sum = Fold(sum^s[0], s[1]) + s.Sum(key[end-MaxStripe:end])
	}
	return sum
}

// Fold returns the two halves of a product, XORed.
func Fold(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo
}

func word(base unsafe.Pointer, offset int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(base, offset))[:])
}
