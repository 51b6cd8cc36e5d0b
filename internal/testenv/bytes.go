package testenv

import "math/rand/v2"

// RandomBytes returns n bytes that depend on the seed alone, in every Go release.
func RandomBytes(seed uint64, n int) []byte {
	data, random := make([]byte, n), rand.NewPCG(seed, 0)
	for i := range data {
		data[i] = byte(random.Uint64())
	}
	return data
}
