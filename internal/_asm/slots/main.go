// Command slots generates the kernel that finds the members whose rank for a slot is
// within their reach, eight at a time. markGo in package engine defines it.
package main

//go:generate go run . -pkg engine -out ../../../placement/internal/engine/mark_amd64.s -stubs ../../../placement/internal/engine/mark_stubs_amd64.go

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The rows of a block.
const (
	scrambles = 32 * iota
	offsets
	strides
	weights
	blockBytes
)

const lessOrEqual = 2

func main() {
	ConstraintExpr("!purego")
	TEXT("markAVX2", NOSPLIT, "func(marks []byte, blocks *uint32, foldedSlot, mask, half, reachBits uint32)")
	Pragma("noescape")
	at, left, block := Load(Param("marks").Base(), GP64()), Load(Param("marks").Len(), GP64()), Mem{Base: Load(Param("blocks"), GP64())}
	slot, mask, half, reach := broadcast("foldedSlot"), broadcast("mask"), broadcast("half"), broadcast("reachBits")

	Label("block")
	ranks, high, limits, marks := YMM(), YMM(), YMM(), GP32()
	VPMULLD(block.Offset(scrambles), slot, ranks)
	VPAND(mask, ranks, ranks)
	VPSRLVD(half, ranks, high)
	VPXOR(high, ranks, ranks)
	VPSUBD(block.Offset(offsets), ranks, ranks)
	VPMULLD(block.Offset(strides), ranks, ranks)
	VPAND(mask, ranks, ranks)
	VCVTDQ2PS(ranks, ranks)
	VMULPS(block.Offset(weights), reach, limits)
	VCMPPS(U8(lessOrEqual), limits, ranks, ranks)
	VMOVMSKPS(ranks, marks)
	MOVB(marks.As8(), Mem{Base: at})
	ADDQ(U32(blockBytes), block.Base)
	INCQ(at)
	DECQ(left)
	JNZ(LabelRef("block"))
	VZEROUPPER()
	RET()
	Generate()
}

func broadcast(param string) reg.VecVirtual {
	all := YMM()
	VMOVD(Load(Param(param), GP32()), all.AsX())
	VPBROADCASTD(all.AsX(), all)
	return all
}
