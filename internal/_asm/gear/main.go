// Command gear generates the kernel that runs the gear hash over eight lanes of
// a stretch and marks the groups of eight bytes in which it may cut. The type
// stretch in package chunk describes its output.
package main

//go:generate go run . -pkg chunk -out ../../../chunk/stretch_amd64.s -stubs ../../../chunk/stretch_stubs_amd64.go

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/hashloom/hashloom/internal/_asm/transpose"
)

const (
	lanes       = 8
	groupBytes  = 8
	vectorBytes = 64
	planes      = 6  // masks use only the low 48 bits
	heldVectors = 16 // of the 24 that make up the planes; the rest stay in memory
)

func main() {
	ConstraintExpr("!purego")
	TEXT("markAVX512", NOSPLIT, "func(data *byte, laneBytes int, planes *[6][256]byte, masks *[8]uint64, hashes, misses *[8]uint64)")
	Pragma("noescape")
	data, laneBytes := Load(Param("data"), GP64()), Load(Param("laneBytes"), GP64())
	table := loadTable(Load(Param("planes"), GP64()))
	masks, hashes, misses := Load(Param("masks"), GP64()), Load(Param("hashes"), GP64()), Load(Param("misses"), GP64())

	hash, missed, topBit := ZMM(), ZMM(), ZMM()
	VPXORQ(hash, hash, hash)
	VPXORQ(missed, missed, missed)
	VPTERNLOGQ(U8(0xff), hash, hash, topBit)
	VPSLLQ(U8(63), topBit, topBit)
	ahead, done := GP64(), GP64()
	LEAQ(Mem{Base: data, Index: laneBytes, Scale: lanes}, ahead)
	XORQ(done, done)

	Label("rows")
	rows, at := make([]reg.VecVirtual, lanes), GP64()
	LEAQ(Mem{Base: data, Index: done, Scale: 1}, at)
	for i := range rows {
		rows[i] = ZMM()
		VMOVDQU64(Mem{Base: at}, rows[i])
		ADDQ(laneBytes, at)
	}
	// Interleaving bytes here makes the unpacking in lookUp come out in order.
	// Each group waits in the place that its hash will take.
	for i, group := range transpose.Rows(rows, VPUNPCKLBW, VPUNPCKHBW) {
		VMOVDQU64(group, Mem{Base: hashes, Disp: i * vectorBytes})
	}
	groups := GP64()
	MOVQ(U32(vectorBytes/groupBytes), groups)

	Label("group")
	PREFETCHT1(Mem{Base: ahead})
	ADDQ(U8(vectorBytes), ahead)
	group := ZMM()
	VMOVDQU64(Mem{Base: hashes}, group)
	VMOVDQU64(hash, Mem{Base: hashes})
	VPSRLQ(U8(1), missed, missed)
	VPORQ(topBit, missed, roll(hash, lookUp(table, group), masks), missed)
	ADDQ(U8(vectorBytes), hashes)
	DECQ(groups)
	JNZ(LabelRef("group"))

	// The warm-up fills word 0, and each 512 bytes after it one more.
	word := GP64()
	LEAQ(Mem{Base: done, Disp: 7 * vectorBytes}, word)
	SHRQ(U8(9), word)
	SHLQ(U8(6), word)
	VMOVDQU64(missed, Mem{Base: misses, Index: word, Scale: 1})
	ADDQ(U8(vectorBytes), done)
	CMPQ(done, laneBytes)
	JBE(LabelRef("rows"))
	VZEROUPPER()
	RET()
	Generate()
}

// loadTable returns the four quarters of each plane.
func loadTable(base reg.Register) (table [planes][4]Op) {
	held := 0
	for _, quarter := range []int{0, 2, 1, 3} { // a permute takes 1 and 3 from memory too
		for plane := range table {
			table[plane][quarter] = Mem{Base: base, Disp: (4*plane + quarter) * vectorBytes}
			if held++; held <= heldVectors {
				vector := ZMM()
				VMOVDQU64(table[plane][quarter], vector)
				table[plane][quarter] = vector
			}
		}
	}
	return table
}

// lookUp returns the table's word for each byte of a group, with rubbish above
// bit 47. It is far faster than a gather.
func lookUp(table [planes][4]Op, group reg.VecVirtual) (words []reg.VecVirtual) {
	upper, lower := K(), K()
	VPMOVB2M(group, upper)
	KNOTQ(upper, lower)
	var bytes [planes]reg.VecVirtual
	for i, quarters := range table {
		bytes[i] = ZMM()
		VMOVDQA64(group, bytes[i])
		VPERMI2B(quarters[1], quarters[0], lower, bytes[i])
		VPERMI2B(quarters[3], quarters[2], upper, bytes[i])
	}
	unpack := func(instruction func(...Op), low, high reg.VecVirtual) reg.VecVirtual {
		both := ZMM()
		instruction(high, low, both)
		return both
	}
	for _, byByte := range []func(...Op){VPUNPCKLBW, VPUNPCKHBW} {
		low, middle, high := unpack(byByte, bytes[0], bytes[1]), unpack(byByte, bytes[2], bytes[3]), unpack(byByte, bytes[4], bytes[5])
		for _, byPair := range []func(...Op){VPUNPCKLWD, VPUNPCKHWD} {
			bottom, top := unpack(byPair, low, middle), unpack(byPair, high, high)
			words = append(words, unpack(VPUNPCKLDQ, bottom, top), unpack(VPUNPCKHDQ, bottom, top))
		}
	}
	return words
}

// roll takes the hash through a group and returns the lanes in which no step
// passed the mask. It shifts the words and masks in place of the hash, which
// leaves one addition a byte on the chain.
func roll(hash reg.VecVirtual, words []reg.VecVirtual, masks reg.Register) reg.OpmaskVirtual {
	missed := K()
	VPSLLQ(U8(groupBytes), hash, hash)
	for i, word := range words {
		shift := groupBytes - 1 - i
		if shift > 0 {
			VPSLLQ(U8(shift), word, word)
		}
		VPADDQ(word, hash, hash)
		if mask := (Mem{Base: masks, Disp: 8 * shift}); i == 0 {
			VPTESTMQ_BCST(mask, hash, missed)
		} else {
			VPTESTMQ_BCST(mask, hash, missed, missed)
		}
	}
	return missed
}
