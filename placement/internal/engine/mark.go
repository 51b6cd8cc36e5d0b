package engine

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

const blockSeats = 8

// A seatBlock holds seats side by side, for a vector kernel.
type seatBlock struct {
	scrambles, offsets, strides [blockSeats]uint32
	weights                     [blockSeats]float32 // negative where there is no seat
}

func blocksOf(seats []slotSeat) []seatBlock {
	blocks := make([]seatBlock, (len(seats)+blockSeats-1)/blockSeats)
	for i := range blockSeats * len(blocks) {
		b, lane := &blocks[i/blockSeats], i%blockSeats
		if b.weights[lane] = -1; i < len(seats) {
			r := seats[i].ranking
			b.scrambles[lane], b.offsets[lane], b.strides[lane], b.weights[lane] = r.scramble, r.offset, r.stride, float32(seats[i].weight)
		}
	}
	return blocks
}

// appendLikely appends every seat that a bar admits for a slot, and few others.
func (t *Slots) appendLikely(seats []uint16, s *Scratch, foldedSlot uint32, b bar) []uint16 {
	const rounding = 1.001
	blocks := t.blocks()
	s.marks = slices.Grow(s.marks[:0], len(blocks)+7)[:(len(blocks)+7)&^7]
	clear(s.marks[len(s.marks)-8:])
	t.shape.mark(s.marks[:len(blocks)], blocks, foldedSlot, rounding*float32(b)/float32(openBar>>t.shape.bits))
	for i := 0; i < len(s.marks); i += 8 {
		for set := binary.LittleEndian.Uint64(s.marks[i:]); set != 0; set &= set - 1 {
			seats = append(seats, uint16(blockSeats*i+bits.TrailingZeros64(set)))
		}
	}
	return seats
}

// markGo sets a bit for each seat whose rank for a slot is at most its weight times reach.
func (sh shape) markGo(marks []byte, blocks []seatBlock, foldedSlot uint32, reach float32) {
	for i := range blocks {
		b := &blocks[i]
		marks[i] = 0
		for lane := range blockSeats {
			if rank := sh.rank(ranking{b.strides[lane], b.offsets[lane], b.scrambles[lane]}, foldedSlot); float32(rank) <= b.weights[lane]*reach {
				marks[i] |= 1 << lane
			}
		}
	}
}
