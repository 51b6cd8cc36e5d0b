package blocked

import "math"

// Filters can be merged only if they are of one size, so sizing must agree on all
// CPUs. It keeps to operations that IEEE 754 defines exactly, and wraps every
// product that is added in float64(), which forbids fusing the two.

// deviations is the margin between a filter's expected rate and the one asked for.
const deviations = 4

// maxLoad is the most keys to a block for which a rate is worked out. Past it the
// rate is above 99.7%.
const maxLoad = 512

// Fit returns the layout and the fewest blocks that hold keys at a rate. There are
// more than MaxBlocks if none do.
func Fit(keys uint64, rate float64) (Lanes, uint64) {
	wide, narrow := Wide.fit(keys, rate), Narrow.fit(keys, rate)
	if narrow < wide {
		return Narrow, narrow
	}
	return Wide, wide
}

func (l Lanes) fit(keys uint64, rate float64) uint64 {
	enough := func(blocks uint64) bool {
		mean, deviation := l.Rate(keys, blocks)
		return blocks > MaxBlocks || mean+float64(deviations*deviation) <= rate
	}
	low, high := keys/maxLoad, keys/maxLoad+1
	for !enough(high) {
		low, high = high, 2*high
	}
	for high-low > 1 {
		if middle := (low + high) / 2; enough(middle) {
			high = middle
		} else {
			low = middle
		}
	}
	return high
}

// Rate returns the mean and standard deviation of the false positive rate over
// all filters of a size. The keys in a block follow a Poisson distribution.
func (l Lanes) Rate(keys, blocks uint64) (mean, deviation float64) {
	load := float64(keys) / float64(blocks)
	if load > maxLoad {
		return 1, 0
	}
	bit := float64(float64(l) / BlockBits) // the chance that a key sets a given bit
	// For a block of i keys: its weight, and the chances that one and two given bits are clear.
	weight, clear1, clear2 := 1.0, 1.0, 1.0
	var total, sum, sumOfSquares float64
	for i := 1.0; i < 2*load+40; i++ {
		fill := 1 - clear1
		fillSquared := 1 - float64((2-bit)*clear1) + float64((1-bit)*clear2)
		total += weight
		sum += float64(weight * l.power(fill))
		sumOfSquares += float64(weight * l.power(fillSquared))
		weight, clear1, clear2 = weight*load/i, float64(clear1*(1-bit)), float64(clear2*(1-2*bit))
	}
	mean = sum / total
	variance := max(0, sumOfSquares/total-float64(mean*mean))
	// A key is also found if it shares its 32 bits with one in the block.
	return mean + float64(load/(1<<32)), math.Sqrt(variance / float64(blocks))
}

// power raises x to the number of lanes.
func (l Lanes) power(x float64) float64 {
	for ; l > 1; l /= 2 {
		x *= x
	}
	return x
}

// Count returns the number of keys that is expected to set a number of bits.
func (l Lanes) Count(set, blocks uint64) uint64 {
	bits := float64(blocks * BlockBits)
	return uint64(math.Round(-bits / float64(l) * math.Log1p(-min(float64(set), bits-1)/bits)))
}
