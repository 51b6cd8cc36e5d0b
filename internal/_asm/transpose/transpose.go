// Package transpose emits the shuffles that turn a vector from each of several
// streams into vectors with one 64-bit lane for each stream.
package transpose

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Rows transposes four YMM or eight ZMM rows. Low and high interleave two
// neighbouring rows: VPUNPCKLQDQ and VPUNPCKHQDQ for a plain transposition.
func Rows(rows []reg.VecVirtual, low, high func(...Op)) []reg.VecVirtual {
	n, vector := len(rows), ZMM
	even := func(ops ...Op) { VSHUFI64X2(append([]Op{U8(0x88)}, ops...)...) }
	odd := func(ops ...Op) { VSHUFI64X2(append([]Op{U8(0xdd)}, ops...)...) }
	if n == 4 {
		vector = YMM
		even = func(ops ...Op) { VPERM2I128(U8(0x20), ops[0], ops[1], ops[2]) }
		odd = func(ops ...Op) { VPERM2I128(U8(0x31), ops[0], ops[1], ops[2]) }
	}
	for distance := 1; distance < n; distance *= 2 {
		next := make([]reg.VecVirtual, n)
		for i := range n {
			if j := i + distance; i&distance == 0 {
				next[i], next[j] = vector(), vector()
				low(rows[j], rows[i], next[i])
				high(rows[j], rows[i], next[j])
			}
		}
		rows, low, high = next, even, odd
	}
	return rows
}
