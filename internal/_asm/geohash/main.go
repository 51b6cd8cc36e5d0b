// Command geohash generates the kernel that turns a point into a 64-bit geohash.
// It works on both coordinates at once, by the steps of gridLine in package geohash.
package main

//go:generate go run . -pkg geohash -out ../../../geohash/integer_amd64.s -stubs ../../../geohash/integer_stubs_amd64.go

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
)

const roundDown = 1

// The paths of package cpu.
const (
	plain = iota
	avx2
)

func main() {
	ConstraintExpr("!purego")
	both := func(name string, value float64) Mem {
		return pair(name, math.Float64bits(value), math.Float64bits(value))
	}
	scales := pair("scales", math.Float64bits(1<<30), math.Float64bits(1<<29))
	offset, divisor, rounder := both("offset", 45<<31-22), both("divisor", 1.0/45), both("rounder", 3<<51)
	places := pair("places", 0x5555555555555555, 0xaaaaaaaaaaaaaaaa)

	TEXT("encodeInt", NOSPLIT, "func(lat, lon float64, path uint8) (hash uint64, err error)")
	Doc("encodeInt hands over to encodeIntGo on the plain path, and for a point that is not inside the grid.")
	path := Load(Param("path"), GP8())
	CMPB(path, U8(plain))
	JE(LabelRef("handOver"))

	lines := XMM()
	VMOVSD(address(Param("lat").Resolve()), lines)
	VMOVHPD(address(Param("lon").Resolve()), lines, lines)
	VMULPD(scales, lines, lines)
	VROUNDPD(U8(roundDown), lines, lines)
	VADDPD(offset, lines, lines)
	VMULPD(divisor, lines, lines)
	VADDPD(rounder, lines, lines)
	VPSUBQ(rounder, lines, lines)

	x, y, zero := GP64(), GP64(), GP64()
	VMOVQ(lines, y)
	VPEXTRQ(U8(1), lines, x)
	MOVQ(x, zero)
	ORQ(y, zero)
	SHRQ(U8(32), zero)
	JNZ(LabelRef("handOver"))
	hash := address(Return("hash").Resolve())
	MOVQ(zero, NewParamAddr("err_itable", hash.Disp+8))
	MOVQ(zero, NewParamAddr("err_data", hash.Disp+16))

	CMPB(path, U8(avx2))
	JE(LabelRef("square"))
	PDEPQ(places, y, y)
	PDEPQ(places.Offset(8), x, x)
	ORQ(x, y)
	MOVQ(y, hash)
	RET()

	// Some CPUs without AVX-512 take a hundred cycles over PDEP. A carry-less square
	// spreads the bits too.
	Label("square")
	columns := XMM()
	VPCLMULQDQ(U8(0x11), lines, lines, columns)
	VPCLMULQDQ(U8(0x00), lines, lines, lines)
	VPADDQ(columns, columns, columns)
	VPOR(columns, lines, lines)
	VMOVQ(lines, hash)
	RET()

	Label("handOver")
	Instruction(&ir.Instruction{Opcode: "JMP", Operands: []Op{LabelRef("·encodeIntGo(SB)")}, IsTerminal: true})
	Generate()
}

// pair makes a constant with a lane for latitude and one for longitude.
func pair(name string, lat, lon uint64) Mem {
	data := GLOBL(name, RODATA|NOPTR)
	DATA(0, U64(lat))
	DATA(8, U64(lon))
	return data
}

func address(value *gotypes.Basic, err error) Mem {
	if err != nil {
		panic(err)
	}
	return value.Addr
}
