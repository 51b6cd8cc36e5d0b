// Command shingle generates the kernel that joins the hashes of tokens into those
// of shingles. AVX2 can neither rotate nor multiply 64 bits, so it has one width.
package main

//go:generate go run . -pkg shingle -out ../../../shingle/join_amd64.s -stubs ../../../shingle/join_stubs_amd64.go

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// As in package shingle.
const (
	rotation   = 13
	multiplier = 0x9e3779b97f4a7c15
)

func main() {
	ConstraintExpr("!purego")
	TEXT("joinAVX512", NOSPLIT, "func(tokens *uint64, shingles, width int)")
	Pragma("noescape")
	tokens, left, width := Load(Param("tokens"), GP64()), Load(Param("shingles"), GP64()), Load(Param("width"), GP64())
	factor, all := ZMM(), GP64()
	VPBROADCASTQ(ConstData("multiplier", U64(multiplier)), factor)
	MOVQ(U32(0xff), all)

	Label("eight")
	count, lanes, mask, window, token, i := GP64(), GP64(), K(), ZMM(), ZMM(), GP64()
	MOVQ(left, count)
	CMPQ(left, all)
	CMOVQHI(all, count)
	BZHIQ(count, all, lanes)
	KMOVW(lanes.As32(), mask)
	VPXORQ(window, window, window)
	XORQ(i, i)

	Label("token")
	VMOVDQU64_Z(Mem{Base: tokens, Index: i, Scale: 8}, mask, token)
	VPROLQ(U8(rotation), window, window)
	VPXORQ(token, window, window)
	INCQ(i)
	CMPQ(i, width)
	JB(LabelRef("token"))

	VPMULLQ(factor, window, window)
	VPSRLQ(U8(32), window, token)
	VPXORQ(token, window, window)
	VMOVDQU64(window, mask, Mem{Base: tokens})
	ADDQ(U8(64), tokens)
	SUBQ(U8(8), left)
	JGT(LabelRef("eight"))
	VZEROUPPER()
	RET()
	Generate()
}
