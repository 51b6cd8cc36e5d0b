package engine

import (
	"math"
	"sync"
	"unsafe"
)

// Slots is a table of 2^bits slots, each held by the winner of a contest in
// which a member draws by the slot's rank in its own permutation.
type Slots struct {
	owners []ID
	shift  uint8
	shape  shape
	seats  []slotSeat
	blocks func() []seatBlock // the seats again, once replicas are asked for
	contest

	// No slot's owner has a worse score than weakest, so a joining member need
	// not look past it. Joins leave the bound loose: builtWeight tells by how much.
	weakest     entrant
	builtWeight uint64
}

type slotSeat struct {
	ranking ranking
	weight  uint32
	id      ID
}

func newSlotSeat(m Member) slotSeat {
	return slotSeat{ranking: newPermutation(m.Name).inverse(), weight: m.Weight, id: m.ID}
}

// Slot returns the slot of a hash: its top bits.
func (t *Slots) Slot(hash uint64) int { return int(hash >> (t.shift & 63)) }

// Owner implements Engine.
func (t *Slots) Owner(hash uint64) ID { return t.owners[t.Slot(hash)] }

// Cells implements Scaled.
func (t *Slots) Cells() []ID { return t.owners }

// SlotCount implements Slotted.
func (t *Slots) SlotCount() int { return len(t.owners) }

// SlotOwner implements Slotted.
func (t *Slots) SlotOwner(slot int) ID { return t.owners[slot] }

// RangeEnd implements Ranged.
func (t *Slots) RangeEnd(hash uint64) uint64 { return hash | math.MaxUint64>>t.shape.bits }

// Prefer orders members by their scores for the slot.
func (t *Slots) Prefer(s *Scratch, hash uint64, n int) []ID {
	sh, slot := t.shape, t.Slot(hash)
	folded := sh.fold(uint32(slot))
	return t.rank(s, n, func(entrants []entrant, b bar) []entrant {
		var likely []uint16
		if list := s.shortlist; list != nil && b <= list.bar {
			likely = list.seats[list.starts[slot]:list.starts[slot+1]]
		} else {
			s.likely = t.appendLikely(s.likely[:0], s, folded, b)
			likely = s.likely
		}
		for _, i := range likely {
			seat := &t.seats[i]
			if draw := sh.draw(sh.rank(seat.ranking, folded)); b.admits(draw, seat.weight) {
				entrants = append(entrants, t.entrant(draw, seat.weight, seat.id, int(i)))
			}
		}
		return entrants
	})
}

func (t *Slots) setSeats(seats []slotSeat) {
	t.seats, t.blocks = seats, sync.OnceValue(func() []seatBlock { return blocksOf(seats) })
}

// Size implements Engine.
func (t *Slots) Size() int { return sizeOf(t.owners) + sizeOf(t.seats) }

func sizeOf[T any](s []T) int {
	var element T
	return cap(s) * int(unsafe.Sizeof(element))
}
