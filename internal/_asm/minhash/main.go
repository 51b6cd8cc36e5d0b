// Command minhash generates the kernels that lower a run of a signature's values,
// which stay in registers meanwhile, that keep a byte of each, and that probe the index.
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
	skip()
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

func skip() {
	TEXT("skipAVX2", NOSPLIT, "func(slots *uint32, tag, tagBits uint32) int")
	Pragma("noescape")
	spread := func(param string) reg.VecVirtual {
		v := YMM()
		VMOVD(Load(Param(param), GP32()), v.AsX())
		VPBROADCASTD(v.AsX(), v)
		return v
	}
	slots, tag, tagBits, zero := Load(Param("slots"), GP64()), spread("tag"), spread("tagBits"), YMM()
	VPXOR(zero, zero, zero)
	stops := [2]reg.GPVirtual{GP64(), GP64()}
	for i, mask := range stops {
		tags, empty := YMM(), YMM()
		VPAND(Mem{Base: slots, Disp: 32 * i}, tagBits, tags)
		VPCMPEQD(zero, tags, empty)
		VPCMPEQD(tag, tags, tags)
		VPOR(empty, tags, tags)
		VMOVMSKPS(tags, mask.As32())
	}
	SHLQ(U8(8), stops[1])
	LEAQ(Mem{Base: stops[0], Index: stops[1], Scale: 1, Disp: 1 << 16}, stops[0])
	TZCNTQ(stops[0], stops[0])
	Store(stops[0], ReturnIndex(0))
	VZEROUPPER()
	RET()
}
