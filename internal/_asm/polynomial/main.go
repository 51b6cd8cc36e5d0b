// Command polynomial generates the kernel that slides a polynomial hash modulo
// 2^61-1 along sixteen lanes at once, for a length that is a multiple of 8.
package main

//go:generate go run . -pkg rolling -out ../../../rolling/polynomial_amd64.s -stubs ../../../rolling/polynomial_stubs_amd64.go

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/hashloom/hashloom/internal/_asm/transpose"
)

const (
	vectors = 2 // one fills the time that the other waits for its products
	lanes   = 8 // in a vector
	steps   = 8 // in a turn of the loop
	split   = 31
)

// A factor is low + high*2^31, in every lane.
type factor struct{ low, high reg.VecVirtual }

type kernel struct {
	base, leaving   factor
	upperBase       factor // twice the low part and four times the high, for a hash's upper half
	modulus, mask30 reg.VecVirtual
}

func main() {
	ConstraintExpr("!purego")
	pick := GLOBL("pick", RODATA|NOPTR) // for each step, a shuffle that widens its byte
	for i := range steps * lanes {
		DATA(8*i, U64(0x8080808080808000+uint64(i%2*8+i/lanes)))
	}
	TEXT("slideAVX512", 0, "func(state *[16]uint64, in, out *byte, hashes *uint64, laneBytes, length int, base, leaving uint64)")
	Pragma("noescape")
	state, in, out := Load(Param("state"), GP64()), Load(Param("in"), GP64()), Load(Param("out"), GP64())
	hashes, laneBytes := Load(Param("hashes"), GP64()), Load(Param("laneBytes"), GP64())
	k := newKernel()
	var only [lanes]reg.OpmaskVirtual
	for lane := 1; lane < lanes; lane++ {
		bit := GP32()
		MOVL(U32(1<<lane), bit)
		only[lane] = K()
		KMOVB(bit, only[lane])
	}
	var hash [vectors]reg.VecVirtual
	for v := range hash {
		hash[v] = ZMM()
		VMOVDQU64(Mem{Base: state, Disp: 8 * lanes * v}, hash[v])
	}
	scratch, left := GP64(), Load(Param("length"), GP64())
	LEAQ(AllocLocal(64*(vectors*steps+1)).Offset(64), scratch)
	ANDQ(I8(-64), scratch)
	result := func(v, step int) Mem { return Mem{Base: scratch, Disp: 64 * (v*steps + step)} }
	// The CPU does not foresee so many short streams, so fetch what follows the lanes.
	ahead := GP64()
	IMUL3Q(U8(vectors*lanes), laneBytes, ahead)
	ADDQ(in, ahead)

	Label("turn")
	for range vectors {
		PREFETCHT1(Mem{Base: ahead})
		ADDQ(U8(lanes*steps), ahead)
	}
	entering, leaving := loadWords(in, laneBytes, only), loadWords(out, laneBytes, only)
	for step := range steps {
		for v := range hash {
			in, out := ZMM(), ZMM()
			VPSHUFB(pick.Offset(64*step), entering[v], in)
			VPSHUFB(pick.Offset(64*step), leaving[v], out)
			VMOVDQU64(k.step(hash[v], in, out), result(v, step))
		}
	}
	at := GP64()
	MOVQ(hashes, at)
	for v := range hash {
		rows := make([]reg.VecVirtual, steps)
		for step := range rows {
			rows[step] = ZMM()
			VMOVDQU64(result(v, step), rows[step])
		}
		for _, lane := range transpose.Rows(rows, VPUNPCKLQDQ, VPUNPCKHQDQ) {
			VMOVDQU64(lane, Mem{Base: at})
			LEAQ(Mem{Base: at, Index: laneBytes, Scale: 8}, at)
		}
	}
	ADDQ(U8(steps), in)
	ADDQ(U8(steps), out)
	ADDQ(U8(8*steps), hashes)
	SUBQ(U8(steps), left)
	JNZ(LabelRef("turn"))
	VZEROUPPER()
	RET()
	Generate()
}

func newKernel() *kernel {
	ones := ZMM()
	VPBROADCASTQ(ConstData("ones", U64(1<<64-1)), ones)
	k := &kernel{modulus: apply(VPSRLQ, U8(64-61), ones), mask30: apply(VPSRLQ, U8(64-30), ones)}
	load := func(name string) factor {
		whole := apply(VPBROADCASTQ, Load(Param(name), GP64()))
		return factor{apply(VPANDQ, apply(VPSRLQ, U8(64-split), ones), whole), apply(VPSRLQ, U8(split), whole)}
	}
	k.base, k.leaving = load("base"), load("leaving")
	k.upperBase = factor{apply(VPSLLQ, U8(1), k.base.low), apply(VPSLLQ, U8(2), k.base.high)}
	return k
}

// loadWords returns the next eight bytes of each lane.
func loadWords(from, laneBytes reg.Register, only [lanes]reg.OpmaskVirtual) (words [vectors]reg.VecVirtual) {
	at := GP64()
	MOVQ(from, at)
	for i := range vectors * lanes {
		if v, lane := i/lanes, i%lanes; lane == 0 {
			words[v] = apply(VPBROADCASTQ, Mem{Base: at})
		} else {
			VPBROADCASTQ(Mem{Base: at}, only[lane], words[v])
		}
		ADDQ(laneBytes, at)
	}
	return words
}

// step sets hash to hash*base + out*leaving + in, below 2^61+8, and returns that
// fully reduced. It uses that 2^63 is 4, and that 2^31 times 2^30 is 1.
func (k *kernel) step(hash, in, out reg.VecVirtual) reg.VecVirtual {
	times := func(a, b reg.VecVirtual) reg.VecVirtual { return apply(VPMULUDQ, a, b) }
	plus := func(a, b reg.VecVirtual) reg.VecVirtual { return apply(VPADDQ, a, b) }
	low, high := hash, apply(VPSRLQ, U8(32), hash) // a product ignores the upper halves
	middle := plus(plus(times(out, k.leaving.high), times(low, k.base.high)), times(high, k.upperBase.low))
	outer := plus(plus(plus(in, times(out, k.leaving.low)), times(low, k.base.low)), times(high, k.upperBase.high))
	sum := plus(plus(outer, apply(VPSRLQ, U8(30), middle)), apply(VPSLLQ, U8(split), apply(VPANDQ, k.mask30, middle)))
	VPADDQ(apply(VPANDQ, k.modulus, sum), apply(VPSRLQ, U8(61), sum), hash)
	return apply(VPMINUQ, hash, apply(VPSUBQ, k.modulus, hash))
}

// apply emits an instruction whose result goes to a new register.
func apply(instruction func(...Op), operands ...Op) reg.VecVirtual {
	result := ZMM()
	instruction(append(operands, result)...)
	return result
}
