// Command prefetch generates the loop that prefetches a list of addresses.
package main

//go:generate go run . -pkg prefetch -out ../../prefetch/hint_amd64.s -stubs ../../prefetch/hint_stubs_amd64.go

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func main() {
	ConstraintExpr("!purego")
	TEXT("hint", NOSPLIT, "func(addresses []uintptr)")
	Pragma("noescape")
	at, left := Load(Param("addresses").Base(), GP64()), Load(Param("addresses").Len(), GP64())
	TESTQ(left, left)
	JZ(LabelRef("done"))
	Label("next")
	address := GP64()
	MOVQ(Mem{Base: at}, address)
	PREFETCHT0(Mem{Base: address})
	ADDQ(U8(8), at)
	DECQ(left)
	JNZ(LabelRef("next"))
	Label("done")
	RET()
	Generate()
}
