package engine

import (
	"github.com/zeebo/xxh3"

	"github.com/hashloom/hashloom/internal/mixhash"
)

// A permutation is the order in which one member wants the slots. Each step of
// the mapping can be undone, so either direction takes constant time.
type permutation struct {
	stride, offset, scramble uint32
}

// ranking is the inverse of a permutation.
type ranking permutation

// shape holds what the permutations of one table have in common.
type shape struct {
	bits, half uint8
	mask       uint32
}

func newShape(bits int) shape {
	return shape{bits: uint8(bits), half: uint8(bits+1) / 2, mask: 1<<bits - 1}
}

func newPermutation(name string) permutation {
	u := mixhash.SplitMix(xxh3.HashString(name))
	return permutation{stride: uint32(u) | 1, offset: uint32(u >> 32), scramble: uint32(mixhash.SplitMix(u)) | 1}
}

// fold is its own inverse, because it shifts by at least half the width.
func (sh shape) fold(x uint32) uint32 {
	x &= sh.mask
	return x ^ x>>(sh.half&31)
}

// slot returns the slot at a rank.
func (sh shape) slot(p permutation, rank uint32) uint32 {
	return sh.fold(sh.fold(rank*p.stride+p.offset) * p.scramble)
}

// rank returns the rank of a slot, which it takes folded: that step is the
// same for all members.
func (sh shape) rank(r ranking, foldedSlot uint32) uint32 {
	return (sh.fold(foldedSlot*r.scramble) - r.offset) * r.stride & sh.mask
}

// draw turns a rank into 2^64 * (1 - (rank + 1/2) / slots).
func (sh shape) draw(rank uint32) uint64 {
	return -(uint64(2*rank+1) << ((63 - sh.bits) & 63))
}

func (p permutation) inverse() ranking {
	return ranking{stride: inverseOfOdd(p.stride), offset: p.offset, scramble: inverseOfOdd(p.scramble)}
}

// inverseOfOdd returns 1/x modulo the width of T, by Newton's iteration: x is
// its own inverse in three bits, and each step doubles that number.
func inverseOfOdd[T uint32 | uint64](x T) T {
	inverse := x
	for range 5 {
		inverse *= 2 - x*inverse
	}
	return inverse
}
