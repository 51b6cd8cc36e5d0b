package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/hashloom/hashloom/internal/_asm/transpose"
)

const (
	pieceBytes = 128
	rounds     = 12
	stateRow   = 64 // bytes between the words of the state, whatever the width
)

// schedule is the order of message words in each round (RFC 7693, section 2.7).
var schedule = [10][16]int{
	{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15},
	{14, 10, 4, 8, 9, 15, 13, 6, 1, 12, 0, 2, 11, 7, 5, 3},
	{11, 8, 12, 0, 5, 2, 15, 13, 10, 14, 3, 6, 7, 1, 9, 4},
	{7, 9, 3, 1, 13, 12, 11, 14, 2, 6, 5, 10, 4, 0, 15, 8},
	{9, 0, 5, 7, 2, 4, 10, 15, 14, 1, 11, 12, 6, 8, 3, 13},
	{2, 12, 6, 10, 0, 11, 8, 3, 4, 13, 7, 5, 15, 14, 1, 9},
	{12, 5, 1, 15, 14, 13, 4, 10, 0, 7, 6, 3, 9, 2, 8, 11},
	{13, 11, 7, 14, 12, 1, 3, 9, 5, 0, 15, 4, 8, 6, 2, 10},
	{6, 15, 14, 9, 11, 3, 0, 8, 12, 2, 13, 7, 1, 4, 10, 5},
	{10, 2, 8, 4, 7, 6, 1, 5, 15, 11, 9, 14, 3, 12, 13, 0},
}

// compress emits BLAKE2b's compression of one message in each 64-bit lane, over
// one or more pieces. Counter is the byte count after the first piece.
func (w width) compress() {
	TEXT("compress"+w.name, 0, "func(state *[8][8]uint64, iv *[8]uint64, messages *[8]*byte, pieces int, counter, final uint64)")
	Pragma("noescape")
	state, iv, messages := Load(Param("state"), GP64()), Load(Param("iv"), GP64()), Load(Param("messages"), GP64())
	pieces, counter, final := Load(Param("pieces"), GP64()), Load(Param("counter"), GP64()), Load(Param("final"), GP64())
	scratch, offset := GP64(), GP64()
	LEAQ(AllocLocal(18*w.bytes).Offset(w.bytes), scratch)
	ANDQ(I8(-w.bytes), scratch)
	slot := func(i int) Mem { return Mem{Base: scratch, Disp: i * w.bytes} }
	XORQ(offset, offset)

	Label("piece")
	lanes := w.bytes / 8
	for first := 0; first < 16; first += lanes {
		rows := make([]reg.VecVirtual, lanes)
		for lane := range rows {
			rows[lane] = w.vector()
			w.move(laneAt(messages, lane, offset, 8*first), rows[lane])
		}
		for i, word := range transpose.Rows(rows, VPUNPCKLQDQ, VPUNPCKHQDQ) {
			w.move(word, slot(first+i))
		}
	}

	var v [16]reg.VecVirtual
	for i := range 8 {
		v[i], v[8+i] = w.vector(), w.vector()
		w.move(Mem{Base: state, Disp: i * stateRow}, v[i])
		word := GP64()
		MOVQ(Mem{Base: iv, Disp: 8 * i}, word)
		if mixed, ok := map[int]reg.Register{4: counter, 6: final}[i]; ok {
			XORQ(mixed, word)
		}
		VMOVQ(word, v[8+i].AsX())
		VPBROADCASTQ(v[8+i].AsX(), v[8+i])
	}
	for half := range 2 * rounds {
		w.mix(v, half%2, schedule[half/2%len(schedule)][half%2*8:], slot)
	}
	for i := range 8 {
		word := Mem{Base: state, Disp: i * stateRow}
		w.xor(v[8+i], v[i], v[i])
		w.xor(word, v[i], v[i])
		w.move(v[i], word)
	}
	ADDQ(U32(pieceBytes), offset)
	ADDQ(U32(pieceBytes), counter)
	DECQ(pieces)
	JNZ(LabelRef("piece"))
	VZEROUPPER()
	RET()
}

// mix emits the function G on the four columns, or with a slant of 1 on the diagonals.
func (w width) mix(v [16]reg.VecVirtual, slant int, words []int, slot func(int) Mem) {
	for step, bits := range [][2]int{{32, 24}, {16, 63}} {
		for i := range 4 {
			a, b, c, d := v[i], v[4+(i+slant)%4], v[8+(i+2*slant)%4], v[12+(i+3*slant)%4]
			VPADDQ(slot(words[2*i+step]), a, a)
			VPADDQ(b, a, a)
			w.xor(a, d, d)
			w.rotate(bits[0], d, a, slot(16))
			VPADDQ(d, c, c)
			w.xor(c, b, b)
			w.rotate(bits[1], b, a, slot(16))
		}
	}
}
