package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// avx512 has a 64-bit product and maximum, and so follows the definition.
type avx512 struct{}

func (*avx512) prepare(*inputs) {}

func (*avx512) raise(in *inputs, maxima reg.VecVirtual, mem Mem) {
	draws := ZMM()
	VPXORQ(mem, in.keys, draws)
	VPMULLQ(in.multipliers, draws, draws)
	VPMAXUQ(draws, maxima, maxima)
}

func (*avx512) highest(_ *inputs, maxima [2]reg.VecVirtual) reg.Register {
	all, upper := maxima[0], ZMM()
	VPMAXUQ(maxima[1], all, all)
	VEXTRACTI64X4(U8(1), all, upper.AsY())
	VPMAXUQ(upper.AsY(), all.AsY(), all.AsY())
	VEXTRACTI64X2(U8(1), all.AsY(), upper.AsX())
	VPMAXUQ(upper.AsX(), all.AsX(), all.AsX())
	VPSHUFD(U8(swapPairs), all.AsX(), upper.AsX())
	VPMAXUQ(upper.AsX(), all.AsX(), all.AsX())
	result := GP64()
	VMOVQ(all.AsX(), result)
	return result
}
