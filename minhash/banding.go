package minhash

import (
	"fmt"
	"slices"

	"github.com/hashloom/hashloom/internal/mixhash"
)

// DefaultThreshold is the Jaccard similarity from which sets count as alike.
const DefaultThreshold = 0.8

// The shares of the pairs right at the threshold that each step may lose.
const (
	lostByBands     = 0.004
	lostByAgreement = 0.0005
)

// A Banding says which signatures are worth a closer look: those that are equal
// throughout one band of Rows values, and in Agreement values overall.
type Banding struct {
	Bands, Rows, Agreement int
}

// BandingFor returns the strictest banding that finds 99.5% of the pairs at the
// threshold, and more of those above it. It is an error if signatures of this
// size cannot.
func BandingFor(size int, threshold float64) (Banding, error) {
	size, err := checkSize(size)
	if err != nil {
		return Banding{}, err
	}
	if !(threshold > 0 && threshold <= 1) {
		return Banding{}, fmt.Errorf("the threshold must be above 0 and at most 1, not %v", threshold)
	}
	for rows := size; rows > 0; rows-- {
		if b := (Banding{Bands: size / rows, Rows: rows}); 1-b.Chance(threshold) <= lostByBands {
			b.Agreement = leastAgreement(size, threshold)
			return b, nil
		}
	}
	return Banding{}, fmt.Errorf("the threshold %v is too low for signatures of %d values", threshold, size)
}

// Chance returns how likely two sets of this similarity are to share a band.
func (b Banding) Chance(similarity float64) float64 {
	return 1 - power(1-power(similarity, b.Rows), b.Bands)
}

// power gives the same result on every CPU, which math.Pow need not. Here and
// below, a conversion keeps the compiler from fusing two roundings into one.
func power(x float64, n int) float64 {
	result := 1.0
	for range n {
		result = float64(result * x)
	}
	return result
}

// leastAgreement returns a low quantile of the binomial distribution.
func leastAgreement(size int, p float64) int {
	chances := make([]float64, size+1)
	chances[0] = 1
	for n := 1; n <= size; n++ {
		for k := n; k > 0; k-- {
			chances[k] = float64(chances[k]*(1-p)) + float64(chances[k-1]*p)
		}
		chances[0] *= 1 - p
	}
	least := 0
	for lost := chances[0]; lost <= lostByAgreement; lost += chances[least] {
		least++
	}
	return least
}

// AppendKeys appends a hash of each band of s. Different bands have different keys.
func (b Banding) AppendKeys(dst []uint64, s Signature) []uint64 {
	const lowKey, highKey = 0xa0761d6478bd642f, 0xe7037ed1a0b428db
	dst = slices.Grow(dst, b.Bands)
	for band := range b.Bands {
		key, values := uint64(band), s[band*b.Rows:][:b.Rows]
		for ; len(values) >= 2; values = values[2:] {
			key = mixhash.Fold((uint64(values[0])|uint64(values[1])<<32)^lowKey, key^highKey)
		}
		if len(values) == 1 {
			key = mixhash.Fold(uint64(values[0])^lowKey, key^highKey)
		}
		dst = append(dst, key)
	}
	return dst
}
