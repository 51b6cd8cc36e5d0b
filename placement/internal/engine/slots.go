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
	sh, slot := t.shape, t.Slot(hash)
	folded := sh.fold(uint32(slot))
	return t.rank(s, n, func(entrants []entrant, b bar) []entrant {
		if list := s.shortlist; list != nil && b <= list.bar {
			for _, i := range list.seats[list.starts[slot]:list.starts[slot+1]] {
				if rank := sh.rank(t.seats[i].ranking, folded); b.admits(sh.draw(rank), t.seats[i].weight) {
					entrants = append(entrants, t.entrantAt(int(i), rank))
				}
			}
			return entrants
		}
		for i := sh.nextAdmitted(t.seats, 0, folded, b); i < len(t.seats); i = sh.nextAdmitted(t.seats, i+1, folded, b) {
			entrants = append(entrants, t.entrantAt(i, sh.rank(t.seats[i].ranking, folded)))
		}
		return entrants
	})
}

// nextAdmitted stands alone so that its few values stay in registers.
//
//go:noinline
func (sh shape) nextAdmitted(seats []slotSeat, i int, foldedSlot uint32, b bar) int {
	for ; i < len(seats); i++ {
		if seat := &seats[i]; b.admits(sh.draw(sh.rank(seat.ranking, foldedSlot)), seat.weight) {
			break
		}
	}
	return i
}

// Size implements Engine.
func (t *Slots) Size() int { return sizeOf(t.owners) + sizeOf(t.seats) }

func sizeOf[T any](s []T) int {
	var element T
	return cap(s) * int(unsafe.Sizeof(element))
}
