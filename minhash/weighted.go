package minhash

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/hashloom/hashloom/internal/mixhash"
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
// cost follows the number of entries. The method is Ioffe's improved consistent
// weighted sampling (2010).
func (h *Hasher) SignWeighted(dst Signature, vector []Entry) (Signature, error) {
	vector, err := summed(vector)
	if err != nil {
		return nil, err
	}
	dst = h.Sign(dst, nil)
	least := slices.Repeat([]float64{math.Inf(1)}, len(dst))
	for _, entry := range vector {
		logWeight, feature := logarithm(entry.Weight), mixhash.SplitMixAt(entry.Feature, 0)
		for i := range dst {
			seed := feature ^ (uint64(h.a[i]) | uint64(h.b[i])<<32)
			step, offset := gamma(mixhash.SplitMixAt(seed, 0)), uniform(uint32(mixhash.SplitMixAt(seed, 1)))
			level := math.Floor(logWeight/step + offset)
			if rank := logarithm(gamma(mixhash.SplitMixAt(seed, 2))) - float64(step*(level-offset+1)); rank < least[i] {
				least[i], dst[i] = rank, uint32(mixhash.SplitMixAt(mixhash.SplitMixAt(seed, 3), uint64(int64(level))))
			}
		}
	}
	return dst, nil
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

func uniform(random uint32) float64 { return float64((float64(random) + 0.5) / (1 << 32)) }

// gamma returns a draw from the gamma distribution of shape 2.
func gamma(random uint64) float64 {
	return -logarithm(uniform(uint32(random)) * uniform(uint32(random>>32)))
}

// logarithm is math.Log to ten digits, with the same result on every CPU.
func logarithm(x float64) float64 {
	fraction, exponent := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction, exponent = 2*fraction, exponent-1
	}
	s := (fraction - 1) / (fraction + 1)
	square, series := s*s, 0.0
	for _, coefficient := range [...]float64{2.0 / 11, 2.0 / 9, 2.0 / 7, 2.0 / 5, 2.0 / 3, 2} {
		series = float64(series*square) + coefficient
	}
	return float64(s*series) + float64(float64(exponent)*math.Ln2)
}
