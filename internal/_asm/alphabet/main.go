// Command alphabet generates the kernel that sets a bit for each byte of a text
// that is in a set. Its work is too light for wider vectors to pay.
package main

//go:generate go run . -pkg sieve -out ../../../rolling/internal/sieve/alphabet_amd64.s -stubs ../../../rolling/internal/sieve/alphabet_stubs_amd64.go

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func main() {
	ConstraintExpr("!purego")
	TEXT("markAVX2", NOSPLIT, "func(marks []uint64, text *byte, set *[32]byte)")
	Pragma("noescape")
	marks, end := Load(Param("marks").Base(), GP64()), Load(Param("marks").Len(), GP64())
	text, set := Load(Param("text"), GP64()), Load(Param("set"), GP64())
	LEAQ(Mem{Base: marks, Index: end, Scale: 8}, end)
	lower, upper, powers, top, seven := YMM(), YMM(), YMM(), YMM(), YMM()
	VBROADCASTI128(Mem{Base: set}, lower)
	VBROADCASTI128(Mem{Base: set, Disp: 16}, upper)
	VPBROADCASTQ(ConstData("powers", U64(0x8040201008040201)), powers)
	VPBROADCASTB(ConstData("top", U8(0x80)), top)
	VPBROADCASTB(ConstData("seven", U8(7)), seven)

	Label("step")
	bytes, row, other, bit, mask := YMM(), YMM(), YMM(), YMM(), GP32()
	VMOVDQU(Mem{Base: text}, bytes)
	// A shuffle looks up the low four bits, and gives 0 where the top bit is set.
	VPSHUFB(bytes, lower, row)
	VPXOR(top, bytes, other)
	VPSHUFB(other, upper, other)
	VPOR(other, row, row)
	VPSRLW(U8(4), bytes, bit)
	VPAND(seven, bit, bit)
	VPSHUFB(bit, powers, bit)
	VPAND(bit, row, row)
	VPCMPEQB(bit, row, row)
	VPMOVMSKB(row, mask)
	MOVL(mask, Mem{Base: marks})
	ADDQ(U8(32), text)
	ADDQ(U8(4), marks)
	CMPQ(marks, end)
	JB(LabelRef("step"))
	VZEROUPPER()
	RET()
	Generate()
}
