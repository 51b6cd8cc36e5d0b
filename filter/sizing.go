package filter

import (
	"fmt"
	"math"

	"github.com/hashloom/hashloom/filter/internal/blocked"
)

// A Size is the shape of a filter.
type Size struct {
	Bits   uint64 `json:"bits"`
	Probes int    `json:"probes"`
	// Rate is the one expected at capacity. It is at most the one asked for.
	Rate float64 `json:"expected_rate"`
}

// BloomSize returns the size that [NewBloom] chooses, without allocating it. It
// leaves a margin of four standard deviations, because small filters vary widely.
func BloomSize(config Config) (Size, error) {
	config, err := config.withDefaults()
	if err != nil {
		return Size{}, err
	}
	return bloomSize(config)
}

// BloomInfo returns the description of the empty filter that [NewBloom] would make.
func BloomInfo(config Config) (Info, error) {
	size, err := BloomSize(config)
	config, _ = config.withDefaults()
	return Info{Kind: KindBloom, Capacity: config.Capacity, Rate: config.Rate, Bytes: size.Bits / 8, Probes: size.Probes}, err
}

func bloomSize(config Config) (Size, error) {
	lanes, blocks := blocked.Fit(config.Capacity, config.Rate)
	if blocks > blocked.MaxBlocks {
		return Size{}, fmt.Errorf("%d keys at a rate of %v need more than the limit of %d GiB for one filter",
			config.Capacity, config.Rate, uint64(blocked.MaxBlocks*blocked.BlockBytes>>30))
	}
	size := Size{Bits: blocks * blocked.BlockBits, Probes: int(lanes)}
	size.Rate = BloomRate(size, config.Capacity)
	return size, nil
}

// BloomRate returns the rate expected of a [Bloom] of a size from [BloomSize]
// when it holds a number of keys.
func BloomRate(size Size, keys uint64) float64 {
	rate, _ := blocked.Lanes(size.Probes).Rate(keys, size.Bits/blocked.BlockBits)
	return rate
}

// ClassicSize returns m, k and p for the textbook Bloom filter, whose probes fall
// anywhere. It chooses a whole k first and then solves for m, since rounding k
// afterwards can miss the rate.
func ClassicSize(config Config) (Size, error) {
	config, err := config.withDefaults()
	if err != nil {
		return Size{}, err
	}
	bits, probes := math.Inf(1), 0
	for k := 1.0; k <= 1-math.Log2(config.Rate); k++ {
		if m := math.Ceil(-k * float64(config.Capacity) / math.Log1p(-math.Pow(config.Rate, 1/k))); m < bits {
			bits, probes = m, int(k)
		}
	}
	if bits >= math.MaxUint64 {
		return Size{}, fmt.Errorf("%d keys at a rate of %v need more than 2^64 bits", config.Capacity, config.Rate)
	}
	size := Size{Bits: uint64(bits), Probes: probes}
	size.Rate = ClassicRate(size, config.Capacity)
	return size, nil
}

// ClassicRate returns the rate expected of a textbook Bloom filter with the bits
// and probes of size when it holds a number of keys: (1 - e^(-kn/m))^k.
func ClassicRate(size Size, keys uint64) float64 {
	k := float64(size.Probes)
	return math.Pow(-math.Expm1(-k*float64(keys)/float64(size.Bits)), k)
}
