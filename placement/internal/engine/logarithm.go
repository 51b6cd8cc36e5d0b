package engine

import (
	"math/bits"
	"sync"
)

const (
	costFractionBits = 56
	knotBits         = 10
)

// A logTable holds log2(1 + i/1024) in fixed point. Weighted scores need a
// logarithm, and only one defined in integers is the same on every CPU.
type logTable [1<<knotBits + 1]uint64

var logarithms = sync.OnceValue(func() *logTable {
	var knots logTable
	for i := range uint64(1 << knotBits) {
		// Squaring doubles a logarithm, which brings up its next binary digit.
		m := 1<<63 | i<<(63-knotBits)
		for range costFractionBits {
			hi, lo := bits.Mul64(m, m)
			digit := hi >> 63
			knots[i] = knots[i]<<1 | digit
			if m = hi; digit == 0 {
				m = hi<<1 | lo>>63
			}
		}
	}
	knots[1<<knotBits] = 1 << costFractionBits
	return &knots
})

// cost returns -log2(draw / 2^64) in fixed point, by straight lines between
// the knots. It never rises with draw, and it falls with every rank of a slot
// table.
func (knots *logTable) cost(draw uint64) uint64 {
	zeros := uint(bits.LeadingZeros64(draw|1)) & 63
	m := draw << zeros
	i := m << 1 >> (64 - knotBits)
	rise, _ := bits.Mul64(knots[i+1]-knots[i], m<<(knotBits+1))
	return uint64(zeros+1)<<costFractionBits - knots[i] - rise
}

// ProductLess reports whether a*b < c*d, in 128 bits.
func ProductLess(a, b, c, d uint64) bool {
	leftHi, leftLo := bits.Mul64(a, b)
	rightHi, rightLo := bits.Mul64(c, d)
	_, borrow := bits.Sub64(leftLo, rightLo, 0)
	_, borrow = bits.Sub64(leftHi, rightHi, borrow)
	return borrow != 0
}
