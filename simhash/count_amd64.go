//go:build !purego

package simhash

import "github.com/hashloom/hashloom/internal/cpu"

func countBits(run []uint64) (counts [8]uint64) {
	if !cpu.VBMI() || len(run) == 0 {
		return countBitsGo(run)
	}
	countAVX512(&counts, run)
	return counts
}
