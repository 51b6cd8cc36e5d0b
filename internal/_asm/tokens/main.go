// Command tokens generates the kernels that fold ASCII text and find the edges
// of its tokens.
package main

//go:generate go run . -pkg fold -out ../../../shingle/internal/fold/kernels_amd64.s -stubs ../../../shingle/internal/fold/kernels_stubs_amd64.go

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	ConstraintExpr("!purego")
	ascii()
	places := GLOBL("places", RODATA|NOPTR)
	for i := range 16 {
		DATA(4*i, U32(i))
	}
	sixteen := ConstData("sixteen", U32(16))
	edges("edgesAVX512", func(text Mem, nonzero reg.Register) {
		bytes, mask := ZMM(), K()
		VMOVDQU8(text, bytes)
		VPTESTMB(bytes, bytes, mask)
		KMOVQ(mask, nonzero)
	}, func() func(changes, out reg.GPVirtual) {
		offsets, step := ZMM(), ZMM()
		VMOVDQU32(places, offsets)
		VPBROADCASTD(sixteen, step)
		return func(changes, out reg.GPVirtual) {
			for range 4 {
				part, mask, packed := GP64(), K(), ZMM()
				MOVWQZX(changes.As16(), part)
				KMOVW(part.As32(), mask)
				VPCOMPRESSD_Z(offsets, mask, packed)
				VMOVDQU32(packed, Mem{Base: out})
				VPADDD(step, offsets, offsets)
				advance(out, part, changes, 16)
			}
		}
	})
	eight := ConstData("eight", U32(8))
	edges("edgesAVX2", func(text Mem, nonzero reg.Register) {
		zero, low, high, lower, upper := YMM(), YMM(), YMM(), GP64(), GP64()
		VPXOR(zero, zero, zero)
		VPCMPEQB(text, zero, low)
		VPCMPEQB(text.Offset(32), zero, high)
		VPMOVMSKB(low, lower.As32())
		VPMOVMSKB(high, upper.As32())
		SHLQ(U8(32), upper)
		LEAQ(Mem{Base: lower, Index: upper, Scale: 1}, nonzero)
		NOTQ(nonzero)
	}, func() func(changes, out reg.GPVirtual) {
		table, base, step := Load(Param("bitPlaces"), GP64()), YMM(), YMM()
		VPXOR(base, base, base)
		VPBROADCASTD(eight, step)
		return func(changes, out reg.GPVirtual) {
			for range 8 {
				part, packed := GP64(), YMM()
				MOVBQZX(changes.As8(), part)
				VPMOVZXBD(Mem{Base: table, Index: part, Scale: 8}, packed)
				VPADDD(base, packed, packed)
				VMOVDQU(packed, Mem{Base: out})
				VPADDD(step, base, base)
				advance(out, part, changes, 8)
			}
		}
	})
	Generate()
}

func advance(out, part, changes reg.GPVirtual, width uint8) {
	POPCNTQ(part, part)
	LEAQ(Mem{Base: out, Index: part, Scale: 4}, out)
	SHRQ(U8(width), changes)
}

// edges emits the loop over blocks of 64 bytes. Prepare returns what writes out
// the places of a block's set bits.
func edges(name string, classify func(text Mem, nonzero reg.Register), prepare func() func(changes, out reg.GPVirtual)) {
	TEXT(name, NOSPLIT, "func(out *uint32, folded []byte, bitPlaces *[256][8]uint8) int")
	Pragma("noescape")
	out, inside := GP64(), GP64()
	Load(Param("out"), out)
	text, end := Load(Param("folded").Base(), GP64()), Load(Param("folded").Len(), GP64())
	ADDQ(text, end)
	XORQ(inside, inside)
	emit := prepare()

	Label("block")
	nonzero, changes := GP64(), GP64()
	classify(Mem{Base: text}, nonzero)
	LEAQ(Mem{Base: inside, Index: nonzero, Scale: 2}, changes)
	XORQ(nonzero, changes)
	SHRQ(U8(63), nonzero)
	MOVQ(nonzero, inside)
	emit(changes, out)
	ADDQ(U8(64), text)
	CMPQ(text, end)
	JB(LabelRef("block"))

	SUBQ(Load(Param("out"), GP64()), out)
	SHRQ(U8(2), out)
	Store(out, ReturnIndex(0))
	VZEROUPPER()
	RET()
}

// ascii has one width: its work is too light for wider vectors to pay.
func ascii() {
	constants := map[string]Mem{}
	for _, c := range []struct {
		name  string
		value uint8
	}{{"lowerBit", 0x20}, {"letterShift", 128 - 'a'}, {"letterLimit", 128 + 26}, {"digitShift", 128 - '0'}, {"digitLimit", 128 + 10}, {"underscore", '_'}} {
		constants[c.name] = ConstData(c.name, U8(c.value))
	}
	TEXT("asciiAVX2", NOSPLIT, "func(out *byte, text string) int")
	Doc("asciiAVX2 folds the ASCII at the start of text, which has at least 32 bytes, and returns its length.")
	Pragma("noescape")
	spread := func(name string) reg.VecVirtual {
		v := YMM()
		VPBROADCASTB(constants[name], v)
		return v
	}
	lowerBit, underscore := spread("lowerBit"), spread("underscore")
	letterShift, letterLimit := spread("letterShift"), spread("letterLimit")
	digitShift, digitLimit := spread("digitShift"), spread("digitLimit")
	out, text := Load(Param("out"), GP64()), Load(Param("text").Base(), GP64())
	last, at, high := Load(Param("text").Len(), GP64()), GP64(), GP64()
	SUBQ(U8(32), last)
	XORQ(at, at)

	Label("step")
	bytes, lower, letters, digits, others := YMM(), YMM(), YMM(), YMM(), YMM()
	VMOVDQU(Mem{Base: text, Index: at, Scale: 1}, bytes)
	VPOR(lowerBit, bytes, lower)
	// A range is moved to the bottom of the signed bytes, where one comparison finds it.
	VPADDB(letterShift, lower, letters)
	VPCMPGTB(letters, letterLimit, letters)
	VPADDB(digitShift, bytes, digits)
	VPCMPGTB(digits, digitLimit, digits)
	VPCMPEQB(underscore, bytes, others)
	VPOR(digits, others, others)
	VPAND(lower, letters, letters)
	VPAND(bytes, others, others)
	VPOR(letters, others, others)
	VMOVDQU(others, Mem{Base: out, Index: at, Scale: 1})
	VPMOVMSKB(bytes, high.As32())
	TESTQ(high, high)
	JNE(LabelRef("done"))
	CMPQ(at, last)
	JEQ(LabelRef("done"))
	// The last step overlaps the one before.
	ADDQ(U8(32), at)
	CMPQ(at, last)
	CMOVQHI(last, at)
	JMP(LabelRef("step"))

	Label("done")
	TZCNTL(high.As32(), high.As32())
	ADDQ(high, at)
	Store(at, ReturnIndex(0))
	VZEROUPPER()
	RET()
}
