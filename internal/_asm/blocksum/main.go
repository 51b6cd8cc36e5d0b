// Command blocksum generates the kernels that sum the blocks of a signature.
package main

//go:generate go run . -pkg blocksum -out ../../../delta/internal/blocksum/kernel_amd64.s -stubs ../../../delta/internal/blocksum/kernel_stubs_amd64.go

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A width is what differs between instruction sets.
type width struct {
	name   string
	bytes  int
	vector func() reg.VecVirtual
	move   func(...Op)
	xor    func(...Op)
	// rotate turns each word of v to the right. It may borrow spare, saving it at slot.
	rotate func(bits int, v, spare reg.VecVirtual, slot Mem)
}

func main() {
	ConstraintExpr("!purego")
	for _, w := range []width{
		{
			"AVX2", 32, YMM,
			func(ops ...Op) { VMOVDQU(ops[0], ops[1]) },
			func(ops ...Op) { VPXOR(ops[0], ops[1], ops[2]) },
			rotateAVX2(),
		},
		{
			"AVX512", 64, ZMM, VMOVDQU64, VPXORQ,
			func(bits int, v, _ reg.VecVirtual, _ Mem) { VPRORQ(U8(bits), v, v) },
		},
	} {
		w.compress()
		w.polynomial()
	}
	md4()
	runningSums()
	Generate()
}

func rotateAVX2() func(int, reg.VecVirtual, reg.VecVirtual, Mem) {
	shuffles := GLOBL("rotations", RODATA|NOPTR)
	for i := range 64 {
		DATA(i, U8(i&8+(i+2+i/32)%8)) // 32 bytes that rotate by 16 bits, and 32 by 24
	}
	return func(bits int, v, spare reg.VecVirtual, slot Mem) {
		switch bits {
		case 16, 24:
			VPSHUFB(shuffles.Offset(4*(bits-16)), v, v)
		case 32:
			VPSHUFD(U8(0xb1), v, v)
		case 63:
			VMOVDQU(spare, slot)
			VPSRLQ(U8(63), v, spare)
			VPADDQ(v, v, v)
			VPXOR(spare, v, v)
			VMOVDQU(slot, spare)
		}
	}
}

// polynomial emits the sum of data[i] * M^(len-1-i) for a length that is a
// positive multiple of 128. Powers holds M^128 down to M^0.
func (w width) polynomial() {
	TEXT("polynomial"+w.name, NOSPLIT, "func(data []byte, powers *[129]uint32) uint32")
	Pragma("noescape")
	at, end := Load(Param("data").Base(), GP64()), Load(Param("data").Len(), GP64())
	ADDQ(at, end)
	sums, perVector := make([]reg.VecVirtual, 8), w.bytes/4
	step := len(sums) * perVector
	powers := Mem{Base: Load(Param("powers"), GP64()), Disp: 4 * (128 - step)}
	factor := w.vector()
	VPBROADCASTD(powers, factor)
	for i := range sums {
		sums[i] = w.vector()
		w.xor(sums[i], sums[i], sums[i])
	}

	Label("step")
	for i, sum := range sums {
		bytes := w.vector()
		VPMOVZXBD(Mem{Base: at, Disp: i * perVector}, bytes)
		VPMULLD(factor, sum, sum)
		VPADDD(bytes, sum, sum)
	}
	ADDQ(U32(step), at)
	CMPQ(at, end)
	JB(LabelRef("step"))

	total, upper := sums[0], w.vector()
	for i, sum := range sums {
		VPMULLD(powers.Offset(4+i*w.bytes), sum, sum)
		if i > 0 {
			VPADDD(sum, total, total)
		}
	}
	if w.bytes == 64 {
		VEXTRACTI64X4(U8(1), total, upper.AsY())
		VPADDD(upper.AsY(), total.AsY(), total.AsY())
	}
	Store(addLanes(total), ReturnIndex(0))
	VZEROUPPER()
	RET()
}

// addLanes returns the sum of the eight lowest 32-bit lanes.
func addLanes(v reg.VecVirtual) reg.Register {
	sum, result := XMM(), GP32()
	VEXTRACTI128(U8(1), v.AsY(), sum)
	VPADDD(v.AsX(), sum, sum)
	VPHADDD(sum, sum, sum)
	VPHADDD(sum, sum, sum)
	VMOVD(sum, result)
	return result
}

// laneAt returns the place in a lane's message that lies offset+extra bytes in.
func laneAt(messages reg.Register, lane int, offset reg.Register, extra int) Mem {
	message := GP64()
	MOVQ(Mem{Base: messages, Disp: 8 * lane}, message)
	return Mem{Base: message, Index: offset, Scale: 1, Disp: extra}
}
