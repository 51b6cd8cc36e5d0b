// Command simhash generates the kernel that counts how many hashes have each bit.
// A hash serves as a mask of 64 byte counters, which only AVX-512 has.
package main

//go:generate go run . -pkg simhash -out ../../../simhash/count_amd64.s -stubs ../../../simhash/count_stubs_amd64.go

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func main() {
	ConstraintExpr("!purego")
	order := GLOBL("order", RODATA|NOPTR)
	for i := range 64 {
		DATA(i, U8(i%8*8+i/8))
	}
	TEXT("countAVX512", NOSPLIT, "func(counts *[8]uint64, run []uint64)")
	Pragma("noescape")
	run, left := Load(Param("run").Base(), GP64()), Load(Param("run").Len(), GP64())
	counts, votes, mask := ZMM(), ZMM(), K()
	VPXORQ(counts, counts, counts)

	Label("hash")
	KMOVQ(Mem{Base: run}, mask)
	VPMOVM2B(mask, votes)
	VPSUBB(votes, counts, counts)
	ADDQ(U8(8), run)
	DECQ(left)
	JNE(LabelRef("hash"))

	VMOVDQU8(order, votes)
	VPERMB(counts, votes, counts)
	VMOVDQU8(counts, Mem{Base: Load(Param("counts"), GP64())})
	VZEROUPPER()
	RET()
	Generate()
}
