//go:build !purego

package blocksum

import "github.com/hashloom/hashloom/internal/cpu"

func vectorLanes() int { return [...]int{cpu.Plain: 1, cpu.AVX2: 4, cpu.AVX512: 8}[cpu.Active] }

func compress(state *[8][Lanes]uint64, messages *[Lanes]*byte, pieces int, counter, final uint64) {
	if cpu.Active == cpu.AVX512 {
		compressAVX512(state, &iv, messages, pieces, counter, final)
	} else {
		compressAVX2(state, &iv, messages, pieces, counter, final)
	}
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
