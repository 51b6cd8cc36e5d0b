//go:build !purego

package blocksum

import "github.com/hashloom/hashloom/internal/cpu"

func runningSums(data []byte) (low, high uint32) {
	if whole := len(data) &^ (vectorStep - 1); whole > 0 && cpu.Active != cpu.Plain {
		low, high = runningSumsAVX2(data[:whole])
		data = data[whole:]
	}
	return runningSumsGo(low, high, data)
}

func polynomial(data []byte) uint32 {
	whole := len(data) &^ (vectorStep - 1)
	switch {
	case whole == 0 || cpu.Active == cpu.Plain:
		return polynomialGo(0, data)
	case cpu.Active == cpu.AVX512:
		return polynomialGo(polynomialAVX512(data[:whole], &powers), data[whole:])
	default:
		return polynomialGo(polynomialAVX2(data[:whole], &powers), data[whole:])
	}
}

const vectorStep = 128

// powers holds those of the multiplier, from vectorStep down to 0.
var powers = func() (table [vectorStep + 1]uint32) {
	for i := range table {
		table[i] = power(vectorStep - i)
	}
	return table
}()
