package mixhash

// SplitMix returns the first output of the SplitMix64 generator for a seed.
func SplitMix(seed uint64) uint64 { return SplitMixAt(seed, 0) }

// SplitMixAt returns its output i, counted from 0.
func SplitMixAt(seed, i uint64) uint64 {
	x := seed + (i+1)*0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
