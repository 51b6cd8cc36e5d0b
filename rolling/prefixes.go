package rolling

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
)

// Modulus is the prime that polynomial hashes are reduced by.
const Modulus = 1<<61 - 1

// The bounds on a base. The upper one lets a chain of products go unreduced.
const (
	minBase = 256
	maxBase = 1<<60 - 1
)

// chooseBase checks a base, or draws one for 0.
func chooseBase(base uint64) (uint64, error) {
	switch {
	case base == 0:
		return minBase + rand.Uint64N(maxBase-minBase+1), nil
	case base < minBase || base > maxBase:
		return 0, fmt.Errorf("the base must be from %d to 2^60-1, not %d", minBase, base)
	}
	return base, nil
}

// product returns a number congruent to x*y and below x*y/2^61 + 2^61. y must be
// below 2^61.
func product(x, y uint64) uint64 {
	high, low := bits.Mul64(x, y<<3)
	return high + low>>3
}

func reduce(x uint64) uint64 {
	x = x&Modulus + x>>61
	return min(x, x-Modulus)
}

// power returns base^n.
func power(base uint64, n int) uint64 {
	result := uint64(1)
	for ; n > 0; n /= 2 {
		if n%2 == 1 {
			result = reduce(product(result, base))
		}
		base = reduce(product(base, base))
	}
	return result
}

// powers returns base^0 to base^(n-1).
func powers(base uint64, n int) []uint64 {
	table, next := make([]uint64, n), uint64(1)
	for i := range table {
		table[i], next = next, reduce(product(next, base))
	}
	return table
}

// PrefixesConfig chooses the hash function of a [Prefixes].
type PrefixesConfig struct {
	// Base is from 256 to 2^60-1, or 0 for a random one. Hashes can be compared only
	// if they share a base.
	Base uint64
}

// Powers are kept in two short tables, so that they stay in the cache.
const lowPowers = 1 << 10

// Prefixes holds the polynomial hash of each prefix of a text, in 8 bytes each.
type Prefixes struct {
	base      uint64
	hashes    []uint64
	low, high []uint64 // base^i and base^(i*lowPowers)
}

// NewPrefixes hashes the prefixes of text, and keeps no reference to it.
func NewPrefixes[T ~string | ~[]byte](text T, config PrefixesConfig) (*Prefixes, error) {
	base, err := chooseBase(config.Base)
	if err != nil {
		return nil, err
	}
	hashes, hash := make([]uint64, len(text)+1), uint64(0)
	for i := range len(text) {
		hash = product(hash, base) + uint64(text[i])
		hashes[i+1] = reduce(hash)
	}
	return &Prefixes{
		base:   base,
		hashes: hashes,
		low:    powers(base, min(len(hashes), lowPowers)),
		high:   powers(power(base, lowPowers), len(text)/lowPowers+1),
	}, nil
}

// Base returns the base, with which another text's hashes can be made comparable.
func (p *Prefixes) Base() uint64 { return p.base }

// Len returns the length of the text.
func (p *Prefixes) Len() int { return len(p.hashes) - 1 }

// Hash returns the hash of text[i:j], and panics where that expression would.
// Leading zero bytes do not change a hash, so compare lengths too.
func (p *Prefixes) Hash(i, j int) uint64 {
	n := uint(j - i)
	shifted := product(product(p.hashes[i], p.low[n%lowPowers]), p.high[n/lowPowers])
	return reduce(p.hashes[j] + 4*Modulus - shifted)
}
