package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/hashloom/hashloom/internal/_asm/transpose"
)

// The older sums have AVX2 kernels only: eight lanes of MD4 fill that width.

// md4Rounds follows RFC 1320, section 3.4. Each function leaves its result in f.
var md4Rounds = []struct {
	constant uint32
	words    [16]int
	shifts   [4]int
	function func(x, y, z, f, spare reg.VecVirtual)
}{
	{0, [16]int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}, [4]int{3, 7, 11, 19}, func(x, y, z, f, _ reg.VecVirtual) {
		VPXOR(y, z, f)
		VPAND(x, f, f)
		VPXOR(z, f, f)
	}},
	{0x5a827999, [16]int{0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15}, [4]int{3, 5, 9, 13}, func(x, y, z, f, spare reg.VecVirtual) {
		VPOR(y, z, f)
		VPAND(y, z, spare)
		VPAND(x, f, f)
		VPOR(spare, f, f)
	}},
	{0x6ed9eba1, [16]int{0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15}, [4]int{3, 9, 11, 15}, func(x, y, z, f, _ reg.VecVirtual) {
		VPXOR(y, z, f)
		VPXOR(x, f, f)
	}},
}

// md4 emits MD4's compression of one message in each 32-bit lane, over one or more pieces.
func md4() {
	TEXT("md4AVX2", 0, "func(state *[4][8]uint32, messages *[8]*byte, pieces int)")
	Pragma("noescape")
	state, messages, pieces := Load(Param("state"), GP64()), Load(Param("messages"), GP64()), Load(Param("pieces"), GP64())
	words, offset := AllocLocal(16*32), GP64()
	XORQ(offset, offset)

	Label("piece")
	for first := 0; first < 16; first += 8 {
		var low, high []reg.VecVirtual // words of two neighbouring lanes, side by side
		for lane := 0; lane < 8; lane += 2 {
			var rows [2]reg.VecVirtual
			for i := range rows {
				rows[i] = YMM()
				VMOVDQU(laneAt(messages, lane+i, offset, 4*first), rows[i])
			}
			low, high = append(low, YMM()), append(high, YMM())
			VPUNPCKLDQ(rows[1], rows[0], low[lane/2])
			VPUNPCKHDQ(rows[1], rows[0], high[lane/2])
		}
		for half, pairs := range [][]reg.VecVirtual{low, high} {
			for i, word := range transpose.Rows(pairs, VPUNPCKLQDQ, VPUNPCKHQDQ) {
				VMOVDQU(word, words.Offset(32*(first+2*half+i%2+i/2*4)))
			}
		}
	}

	var v [4]reg.VecVirtual
	for i := range v {
		v[i] = YMM()
		VMOVDQU(Mem{Base: state, Disp: 32 * i}, v[i])
	}
	for _, round := range md4Rounds {
		constant := broadcast32(round.constant)
		for step, word := range round.words {
			a, f, spare, shift := v[0], YMM(), YMM(), round.shifts[step%4]
			VPADDD(words.Offset(32*word), a, a)
			VPADDD(constant, a, a)
			round.function(v[1], v[2], v[3], f, spare)
			VPADDD(f, a, a)
			VPSRLD(U8(32-shift), a, f)
			VPSLLD(U8(shift), a, a)
			VPOR(f, a, a)
			v = [4]reg.VecVirtual{v[3], a, v[1], v[2]}
		}
	}
	for i := range v {
		VPADDD(Mem{Base: state, Disp: 32 * i}, v[i], v[i])
		VMOVDQU(v[i], Mem{Base: state, Disp: 32 * i})
	}
	ADDQ(U8(64), offset)
	DECQ(pieces)
	JNZ(LabelRef("piece"))
	VZEROUPPER()
	RET()
}

// runningSums emits the sum of the bytes and the sum of those sums, for a length
// that is a positive multiple of 32.
func runningSums() {
	descending := GLOBL("descending", RODATA|NOPTR)
	for i := range 32 {
		DATA(i, U8(32-i))
	}
	TEXT("runningSumsAVX2", NOSPLIT, "func(data []byte) (low, high uint32)")
	Pragma("noescape")
	at, end := Load(Param("data").Base(), GP64()), Load(Param("data").Len(), GP64())
	ADDQ(at, end)
	zero, ones := broadcast32(0), broadcast32(0x10001)
	low, earlier, high := broadcast32(0), broadcast32(0), broadcast32(0)

	Label("step")
	bytes, weighted := YMM(), YMM()
	VMOVDQU(Mem{Base: at}, bytes)
	VPMADDUBSW(descending, bytes, weighted)
	VPMADDWD(ones, weighted, weighted)
	VPADDD(weighted, high, high)
	VPADDD(low, earlier, earlier)
	VPSADBW(zero, bytes, bytes)
	VPADDD(bytes, low, low)
	ADDQ(U8(32), at)
	CMPQ(at, end)
	JB(LabelRef("step"))

	VPSLLD(U8(5), earlier, earlier) // each counts for all 32 bytes of a step
	VPADDD(earlier, high, high)
	Store(addLanes(low), Return("low"))
	Store(addLanes(high), Return("high"))
	VZEROUPPER()
	RET()
}

func broadcast32(value uint32) reg.VecVirtual {
	word, vector := GP32(), YMM()
	MOVL(U32(value), word)
	VMOVD(word, vector.AsX())
	VPBROADCASTD(vector.AsX(), vector)
	return vector
}
