package minhash

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/hashloom/hashloom/internal/mixhash"
	"github.com/hashloom/hashloom/internal/view"
)

// An Entry is one place of a sparse vector.
type Entry struct {
	Feature uint64 // an index or a hash
	Weight  float64
}

// SignWeighted returns the signature of a sparse vector, in the memory of dst.
// [Signature.Jaccard] of two such signatures estimates the sum of the lesser
// weights over the sum of the greater. They work in an [Index], but cannot be
// merged or added to.
//
// Weights are finite and not negative; those of a repeated feature add up. The
// cost is the number of entries plus that of values, not their product.
func (h *Hasher) SignWeighted(dst Signature, vector []Entry) (Signature, error) {
	vector, err := summed(vector)
	if err != nil {
		return nil, err
	}
	if dst = h.Sign(dst, nil); len(vector) == 0 {
		return dst, nil
	}
	for i := range vector {
		vector[i].Feature = mixhash.SplitMix(vector[i].Feature) ^ (uint64(h.a[0]) | uint64(h.b[0])<<32)
	}
	b := board{values: dst, ranks: slices.Repeat([]uint64{math.MaxUint64}, len(dst)), missing: len(dst)}
	for round := normalize(vector) - earlyRounds; b.missing > 0; round++ {
		b.throw(vector, round)
	}
	return dst, nil
}

// A board takes darts, after Christiani's DartMinHash (2020). In round r one dart lands on
// each stretch of 2^-r of a feature's weight, at a place that depends on no vector. It is
// for one value of the signature, which keeps the first of those below their weights. Two
// vectors thus share a value if its first dart on either is on both.
type board struct {
	values  Signature
	ranks   []uint64 // the round, then chance
	missing int
	rounds  uint64
}

const (
	// Rounds start where darts are so rare that earlier ones would seldom change a value.
	earlyRounds = 7
	// With fewer values to aim at, one dart a stretch would be too regular.
	minTargets = 128
)

// normalize divides the weights by a power of two, so that they add up to from 1/2 to 1,
// and returns the round in which as many darts are thrown.
func normalize(vector []Entry) (round int) {
	_, largest := math.Frexp(slices.MaxFunc(vector, func(a, b Entry) int { return cmp.Compare(a.Weight, b.Weight) }).Weight)
	var sum float64
	for _, entry := range vector {
		sum += math.Ldexp(entry.Weight, -largest)
	}
	_, rest := math.Frexp(sum)
	for i := range vector {
		vector[i].Weight = math.Ldexp(vector[i].Weight, -largest-rest)
	}
	return -largest - rest
}

func (b *board) throw(vector []Entry, round int) {
	const fractionBits = 32
	scale, targets := float64(uint64(1)<<(fractionBits-earlyRounds+b.rounds)), uint64(max(len(b.values), minTargets))
	for _, entry := range vector {
		stretches := uint64(entry.Weight * scale)
		for i := uint64(0); i<<fractionBits < stretches; i++ {
			dart := mixhash.SplitMixAt(entry.Feature, uint64(round)<<32+i)
			at := dart >> 32 * targets >> 32
			if i<<fractionBits|dart&(1<<fractionBits-1) >= stretches || at >= uint64(len(b.values)) {
				continue
			}
			chance := mixhash.SplitMix(dart)
			if rank := b.rounds<<56 | chance>>8; rank < b.ranks[at] {
				b.missing -= view.Bit[int](b.ranks[at] == math.MaxUint64)
				b.ranks[at], b.values[at] = rank, uint32(chance)
			}
		}
	}
	b.rounds++
}

// summed returns a sorted copy with one entry for each feature that has weight.
func summed(vector []Entry) ([]Entry, error) {
	sorted := slices.Clone(vector)
	slices.SortFunc(sorted, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(a.Feature, b.Feature), cmp.Compare(a.Weight, b.Weight))
	})
	sums := sorted[:0]
	for _, entry := range sorted {
		if last := len(sums) - 1; last >= 0 && sums[last].Feature == entry.Feature {
			entry.Weight, sums = entry.Weight+sums[last].Weight, sums[:last]
		}
		if !(entry.Weight >= 0 && entry.Weight <= math.MaxFloat64) {
			return nil, fmt.Errorf("feature %d has the weight %v; weights are finite and not negative", entry.Feature, entry.Weight)
		}
		if entry.Weight > 0 {
			sums = append(sums, entry)
		}
	}
	return sums, nil
}
