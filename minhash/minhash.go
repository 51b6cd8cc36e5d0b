// Package minhash estimates how alike sets are from signatures of fixed size, and
// finds the alike ones among many.
//
// The share of equal values in two signatures estimates the Jaccard similarity J
// of their sets, with a standard deviation of sqrt(J(1-J)/size): 0.035 at 0.8 with
// 128 values. Signatures are the same in every release and on every CPU;
// docs/similar-spec.md defines them. Package neardup checks estimates exactly.
//
// Signing costs a multiplication for each item and value. A [Hasher] is immutable
// and safe for concurrent use.
package minhash

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/hashloom/hashloom/internal/mixhash"
	"github.com/hashloom/hashloom/internal/view"
)

// The values in a signature.
const (
	DefaultSize = 128
	MaxSize     = 4096
)

// Config chooses a family of signatures. Only those of one family can be compared.
type Config struct {
	Size int // the number of values; 0 means DefaultSize
	Seed uint64
}

// A Signature stands for a set.
type Signature []uint32

// A Hasher makes signatures.
type Hasher struct {
	a, b  []uint32
	empty Signature
}

// New returns a hasher, or an error for a size that is out of range.
func New(config Config) (*Hasher, error) {
	size, err := checkSize(config.Size)
	if err != nil {
		return nil, err
	}
	h := &Hasher{empty: emptySignature(size)}
	for i := range uint64(size) {
		random := mixhash.SplitMixAt(config.Seed, i)
		h.a, h.b = append(h.a, uint32(random)|1), append(h.b, uint32(random>>32))
	}
	return h, nil
}

func checkSize(size int) (int, error) {
	if size < 0 || size > MaxSize {
		return 0, fmt.Errorf("a signature has from 1 to %d values, not %d", MaxSize, size)
	}
	return cmp.Or(size, DefaultSize), nil
}

func emptySignature(size int) Signature { return slices.Repeat(Signature{math.MaxUint32}, size) }

// Sign returns the signature of a set of hashes, such as package shingle makes,
// in the memory of dst. Repeats change nothing. The hashes must look random, so
// give plain numbers to [Hasher.Add] as text.
func (h *Hasher) Sign(dst Signature, hashes []uint64) Signature {
	dst = append(dst[:0], h.empty...)
	h.AddHashes(dst, hashes)
	return dst
}

// AddHashes adds to the set of a signature. It panics on one of another size.
func (h *Hasher) AddHashes(s Signature, hashes []uint64) {
	mustMatch(len(s), len(h.a))
	if len(hashes) > 0 {
		done := lowerVector(s, h.a, h.b, hashes)
		lower(s[done:], h.a[done:], h.b[done:], hashes)
	}
}

// Add adds an item to the set of a signature. Sign(nil, nil) is the empty one.
func (h *Hasher) Add(s Signature, item string) { h.AddHashes(s, []uint64{xxh3.HashString(item)}) }

// AddBytes is [Hasher.Add] for bytes.
func (h *Hasher) AddBytes(s Signature, item []byte) { h.Add(s, view.String(item)) }

func lower(values, a, b []uint32, hashes []uint64) {
	i := 0
	for ; i+3 <= len(values); i += 3 {
		lowerThree((*[3]uint32)(values[i:]), (*[3]uint32)(a[i:]), (*[3]uint32)(b[i:]), hashes)
	}
	for ; i < len(values); i++ {
		least, a, b := values[i], a[i], b[i]
		for _, hash := range hashes {
			least = min(least, a*uint32(hash)+b)
		}
		values[i] = least
	}
}

// lowerThree takes as many values as fit in the registers.
func lowerThree(values, a, b *[3]uint32, hashes []uint64) {
	v0, v1, v2 := values[0], values[1], values[2]
	for _, hash := range hashes {
		x := uint32(hash)
		v0, v1, v2 = min(v0, a[0]*x+b[0]), min(v1, a[1]*x+b[1]), min(v2, a[2]*x+b[2])
	}
	*values = [3]uint32{v0, v1, v2}
}

// Empty reports whether s is the signature of the empty set.
func (s Signature) Empty() bool {
	return !slices.ContainsFunc(s, func(value uint32) bool { return value != math.MaxUint32 })
}

// Merge makes s the signature of the union of both sets. It panics if the sizes differ.
func (s Signature) Merge(other Signature) {
	mustMatch(len(s), len(other))
	for i, value := range other {
		s[i] = min(s[i], value)
	}
}

// Jaccard estimates the size of the sets' intersection over that of their union.
// An empty set is like no other, not even an empty one. It panics if the sizes differ.
func (s Signature) Jaccard(other Signature) float64 {
	mustMatch(len(s), len(other))
	if s.Empty() {
		return 0
	}
	equal := 0
	for i, value := range other {
		if s[i] == value {
			equal++
		}
	}
	return float64(equal) / float64(len(s))
}

func mustMatch(size, other int) {
	if size != other {
		panic(fmt.Sprintf("minhash: signatures of %d and %d values", size, other))
	}
}
