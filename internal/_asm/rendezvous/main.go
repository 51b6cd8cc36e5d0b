// Command rendezvous generates the kernels that find the highest draw of a
// rendezvous contest: the maximum of (key XOR half) * multiplier over a slice
// of halves whose length is a positive multiple of 16.
package main

//go:generate go run . -pkg engine -out ../../../placement/internal/engine/draw_amd64.s -stubs ../../../placement/internal/engine/draw_stubs_amd64.go

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	halvesPerStep = 16
	stepBytes     = 8 * halvesPerStep
)

func main() {
	ConstraintExpr("!purego")
	kernel("AVX2", YMM, &avx2{})
	kernel("AVX512", ZMM, &avx512{})
	Generate()
}

// A width is what differs between instruction sets.
type width interface {
	// prepare sets up constants.
	prepare(in *inputs)
	// raise folds the draws of the eight halves at mem into maxima.
	raise(in *inputs, maxima reg.VecVirtual, mem Mem)
	// highest returns the highest draw, given both vectors of maxima.
	highest(in *inputs, maxima [2]reg.VecVirtual) reg.Register
}

type inputs struct {
	start, end, key, multiplier reg.Register
	keys, multipliers           reg.VecVirtual
}

func kernel(suffix string, vector func() reg.VecVirtual, w width) {
	TEXT("highestDraw"+suffix, NOSPLIT, "func(halves []uint64, key, multiplier uint64) uint64")
	Pragma("noescape")
	in := &inputs{
		start:       Load(Param("halves").Base(), GP64()),
		end:         Load(Param("halves").Len(), GP64()),
		key:         Load(Param("key"), GP64()),
		multiplier:  Load(Param("multiplier"), GP64()),
		keys:        vector(),
		multipliers: vector(),
	}
	LEAQ(Mem{Base: in.start, Index: in.end, Scale: 8}, in.end)
	broadcast(in.key, in.keys)
	broadcast(in.multiplier, in.multipliers)
	w.prepare(in)

	maxima := [2]reg.VecVirtual{vector(), vector()}
	for _, m := range maxima {
		// A write to the low lanes clears the rest of the register.
		VPXOR(m.AsX(), m.AsX(), m.AsX())
	}
	at := GP64()
	MOVQ(in.start, at)
	Label("step")
	for i, m := range maxima {
		w.raise(in, m, Mem{Base: at, Disp: i * stepBytes / 2})
	}
	ADDQ(U32(stepBytes), at)
	CMPQ(at, in.end)
	JB(LabelRef("step"))

	Store(w.highest(in, maxima), ReturnIndex(0))
	VZEROUPPER()
	RET()
}

func broadcast(from reg.Register, to reg.VecVirtual) {
	low := XMM()
	VMOVQ(from, low)
	VPBROADCASTQ(low, to)
}
