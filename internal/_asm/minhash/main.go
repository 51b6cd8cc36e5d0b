// Command minhash generates the kernels that lower a run of a signature's values,
// which stay in registers meanwhile, and that keep a byte of each.
package main

//go:generate go run . -pkg minhash -out ../../../minhash/kernels_amd64.s -stubs ../../../minhash/kernels_stubs_amd64.go

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	ConstraintExpr("!purego")
	lower("lowerAVX512", 8, ZMM, VMOVDQU32)
	lower("lowerAVX2", 4, YMM, func(ops ...Op) { VMOVDQU(ops[0], ops[1]) })
	compact()
	Generate()
}

func lower(name string, vectors int, vector func() reg.VecVirtual, move func(...Op)) {
	width := int(vector().Size())
	TEXT(name, NOSPLIT, fmt.Sprintf("func(values, a, b *[%d]uint32, hashes []uint64)", vectors*width/4))
	Pragma("noescape")
	load := func(param string) (registers []reg.VecVirtual) {
		base := Load(Param(param), GP64())
		for i := range vectors {
			registers = append(registers, vector())
			move(Mem{Base: base, Disp: i * width}, registers[i])
		}
		return registers
	}
	least, a, b := load("values"), load("a"), load("b")
	hashes, left := Load(Param("hashes").Base(), GP64()), Load(Param("hashes").Len(), GP64())

	Label("hash")
	x := vector()
	VPBROADCASTD(Mem{Base: hashes}, x)
	for i := range vectors {
		value := vector()
		VPMULLD(x, a[i], value)
		VPADDD(b[i], value, value)
		VPMINUD(value, least[i], least[i])
	}
	ADDQ(U8(8), hashes)
	DECQ(left)
	JNE(LabelRef("hash"))

	values := Load(Param("values"), GP64())
	for i := range vectors {
		move(least[i], Mem{Base: values, Disp: i * width})
	}
	VZEROUPPER()
	RET()
}

func compact() {
	TEXT("compactAVX512", NOSPLIT, "func(out *byte, values []uint32, multiplier uint32)")
	Pragma("noescape")
	out, values := Load(Param("out"), GP64()), Load(Param("values").Base(), GP64())
	left, multiplier, mixed := Load(Param("values").Len(), GP64()), ZMM(), ZMM()
	VPBROADCASTD(Load(Param("multiplier"), GP32()), multiplier)
	Label("step")
	VPMULLD(Mem{Base: values}, multiplier, mixed)
	VPSRLD(U8(24), mixed, mixed)
	VPMOVDB(mixed, Mem{Base: out})
	ADDQ(U8(64), values)
	ADDQ(U8(16), out)
	SUBQ(U8(16), left)
	JNE(LabelRef("step"))
	VZEROUPPER()
	RET()
}
