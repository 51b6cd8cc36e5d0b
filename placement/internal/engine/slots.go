package engine

import (
	"math"
	"unsafe"
)

// Slots is a table of 2^bits slots, each held by the winner of a contest in
// which a member draws by the slot's rank in its own permutation.
type Slots struct {
	owners []ID
	shift  uint8
	shape  shape
	seats  []slotSeat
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
	sh := t.shape
	folded := sh.fold(uint32(t.Slot(hash)))
	return t.rank(s, n, func(entrants []entrant, b bar) []entrant {
		for i := range t.seats {
			seat := &t.seats[i]
			if draw := sh.draw(sh.rank(seat.ranking, folded)); b.admits(draw, seat.weight) {
				entrants = append(entrants, t.entrant(draw, seat.weight, seat.id, i))
			}
		}
		return entrants
	})
}

// Size implements Engine.
func (t *Slots) Size() int { return sizeOf(t.owners) + sizeOf(t.seats) }

func sizeOf[T any](s []T) int {
	var element T
	return cap(s) * int(unsafe.Sizeof(element))
}
