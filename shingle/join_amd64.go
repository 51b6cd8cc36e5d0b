//go:build !purego

package shingle

import "github.com/hashloom/hashloom/internal/cpu"

func join(tokens []uint64, width int) {
	if cpu.Active == cpu.AVX512 {
		joinAVX512(&tokens[0], len(tokens)-width+1, width)
	} else {
		joinGo(tokens, width)
	}
}
