//go:build !purego

package cpu

import "golang.org/x/sys/cpu"

func best() Path {
	switch x := &cpu.X86; {
	case !x.HasAVX2 || !x.HasBMI1 || !x.HasBMI2:
		return Plain
	case x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512BW && x.HasAVX512VL:
		return AVX512
	default:
		return AVX2
	}
}
