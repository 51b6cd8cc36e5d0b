package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Shuffle controls, for groups of four elements.
const (
	evenWords      = 0b10_00_10_00
	oddWords       = 0b11_01_11_01
	swapPairs      = 0b01_00_11_10
	swapNeighbours = 0b10_11_00_01
	swapMiddle     = 0b11_01_10_00
)

// avx2 has no 64-bit product or maximum. It tracks the upper 32 bits of the
// draws in 16 columns, and then redoes in scalar code only the columns that
// hold the highest value: nearly always one.
type avx2 struct {
	multiplierLows, multiplierHighs reg.VecVirtual
}

func (w *avx2) prepare(in *inputs) {
	w.multiplierLows, w.multiplierHighs = YMM(), YMM()
	VPSHUFD(U8(evenWords), in.multipliers, w.multiplierLows)
	VPSHUFD(U8(oddWords), in.multipliers, w.multiplierHighs)
}

func (w *avx2) raise(in *inputs, maxima reg.VecVirtual, mem Mem) {
	a, b, lows, highs := YMM(), YMM(), YMM(), YMM()
	VPXOR(mem, in.keys, a)
	VPXOR(mem.Offset(32), in.keys, b)
	VSHUFPS(U8(evenWords), b, a, lows)
	VSHUFPS(U8(oddWords), b, a, highs)

	// The upper word of a product is low*high + high*low + the carry of low*low.
	VPMULLD(w.multiplierHighs, lows, lows)
	VPMULLD(w.multiplierLows, highs, highs)
	VPMULUDQ(in.multipliers, a, a)
	VPMULUDQ(in.multipliers, b, b)
	VSHUFPS(U8(oddWords), b, a, a)
	VPADDD(lows, highs, highs)
	VPADDD(highs, a, a)
	VPMAXUD(a, maxima, maxima)
}

func (*avx2) highest(in *inputs, maxima [2]reg.VecVirtual) reg.Register {
	columns := leadingColumns(maxima)
	result, at, draw := GP64(), GP64(), GP64()
	XORL(result.As32(), result.As32())

	Label("column")
	TZCNTL(columns.As32(), at.As32())
	LEAQ(Mem{Base: in.start, Index: at, Scale: 8}, at)
	Label("row")
	MOVQ(Mem{Base: at}, draw)
	XORQ(in.key, draw)
	IMULQ(in.multiplier, draw)
	CMPQ(result, draw)
	CMOVQCS(draw, result)
	ADDQ(U32(stepBytes), at)
	CMPQ(at, in.end)
	JB(LabelRef("row"))
	BLSRL(columns.As32(), columns.As32())
	JNZ(LabelRef("column"))
	return result
}

// leadingColumns returns a mask of the columns whose maximum is the highest.
func leadingColumns(maxima [2]reg.VecVirtual) reg.GPVirtual {
	top, other := YMM(), YMM()
	VPMAXUD(maxima[0], maxima[1], top)
	VPERM2I128(U8(1), top, top, other)
	VPMAXUD(other, top, top)
	for _, control := range []U8{swapPairs, swapNeighbours} {
		VPSHUFD(control, top, other)
		VPMAXUD(other, top, top)
	}

	masks := [2]reg.GPVirtual{GP64(), GP64()}
	for i, m := range maxima {
		// VSHUFPS left the columns in the order 0 1 4 5 2 3 6 7.
		VPERMQ(U8(swapMiddle), m, m)
		VPCMPEQD(top, m, m)
		VMOVMSKPS(m, masks[i].As32())
	}
	SHLL(U8(8), masks[1].As32())
	ORL(masks[1].As32(), masks[0].As32())
	return masks[0]
}
