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
	for ; len(values) > 0 && len(hashes) > 0; hashes = hashes[min(4, len(hashes)):] {
		last := min(4, len(hashes)) - 1 // a hash that is taken twice changes nothing
		lowerByFour(values, a, b, uint32(hashes[0]), uint32(hashes[min(1, last)]), uint32(hashes[min(2, last)]), uint32(hashes[last]))
	}
}

// lowerByFour stands alone so that its few values stay in registers.
//
//go:noinline
func lowerByFour(values, factors, offsets []uint32, w, x, y, z uint32) {
	factors, offsets = factors[:len(values)], offsets[:len(values)]
	for i, value := range values {
		a, b := factors[i], offsets[i]
		values[i] = min(min(min(a*w+b, a*x+b), min(a*y+b, a*z+b)), value)
	}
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
