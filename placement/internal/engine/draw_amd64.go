//go:build !purego

package engine

import "github.com/hashloom/hashloom/internal/cpu"

func highestDraw(halves []uint64, key uint64) uint64 {
	switch {
	case len(halves) < minVectorDraws || cpu.Active == cpu.Plain:
		return highestDrawGo(halves, key)
	case cpu.Active == cpu.AVX512:
		return highestDrawAVX512(halves, key, drawMultiplier)
	default:
		return highestDrawAVX2(halves, key, drawMultiplier)
	}
}
