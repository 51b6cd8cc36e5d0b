// Package keyhash holds the functions that turn a key into a number.
package keyhash

import (
	"math"

	"github.com/zeebo/xxh3"
)

// A Func names a hash function. It is not a func value because a key passed to
// one escapes, and the caller would then allocate.
type Func uint8

// The hash functions. All are unseeded.
const (
	XXH3 Func = iota
	XXH64
)

// Sum returns the hash of key.
func (f Func) Sum(key string) uint64 {
	if f == XXH3 {
		return xxh3.HashString(key)
	}
	return sumXXH64(key)
}

// Bits returns the width of the hash.
func (f Func) Bits() int { return 64 }

// Max returns the highest hash.
func (f Func) Max() uint64 { return math.MaxUint64 >> (64 - f.Bits()) }
