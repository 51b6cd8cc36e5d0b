package cpu

import "golang.org/x/sys/cpu"

// VBMI reports whether the active path is AVX-512 on a CPU that can also permute
// single bytes, which the first ones with AVX-512 cannot.
func VBMI() bool { return Active == AVX512 && cpu.X86.HasAVX512VBMI }
