package engine

import (
	"math"
	"math/bits"
	"slices"
	"sort"

	"github.com/hashloom/hashloom/internal/view"
)

// NewSlots fills a table in about slots * (ln N + 1) steps where the definition
// takes slots * N. Each member claims the slots for which it scores better than
// a cut-off, and only those that nobody claims get a full contest. The cut-off
// affects the time and never the result, so floating point is safe here.
func NewSlots(members []Member, slotBits int) *Slots {
	t := &Slots{
		owners:  slices.Repeat([]ID{nobody}, 1<<slotBits),
		shift:   uint8(64 - slotBits),
		shape:   newShape(slotBits),
		contest: newContest(members),
	}
	t.builtWeight = t.totalWeight
	t.setSeats(make([]slotSeat, len(members)))
	for i, m := range members {
		t.seats[i] = newSlotSeat(m)
	}

	claimsPerSlot := math.Log(float64(len(members))) + 0.5
	if t.logs == nil {
		t.claimInTurns(claimsPerSlot)
	} else {
		t.claimInBands(claimsPerSlot)
	}
	t.settleUnclaimed()
	return t
}

// claimInTurns serves equal weights. Members write their slots from the worst
// rank to the best, so the last writer is the winner and nothing is compared.
func (t *Slots) claimInTurns(claimsPerSlot float64) {
	claimants := make([]claimant, 0, len(t.seats))
	for _, seat := range slices.Backward(t.seats) {
		claimants = append(claimants, claimant{seat.permutation(), seat.id})
	}
	reach := min(len(t.owners), 1+int(float64(len(t.owners))*claimsPerSlot/float64(len(t.seats))))
	for rank := reach - 1; rank >= 0; rank-- {
		t.shape.claim(t.owners, claimants, uint32(rank))
	}
	t.loosenBound(t.entrantAt(0, uint32(reach-1)))
}

type claimant struct {
	permutation
	id ID
}

// claim stands alone so that its few values stay in registers.
//
//go:noinline
func (sh shape) claim(owners []ID, claimants []claimant, rank uint32) {
	for i := range claimants {
		c := &claimants[i]
		owners[sh.slot(c.permutation, rank)] = c.id
	}
}

// claimInBands serves unequal weights. It raises the cut-off in steps: a slot
// claimed in an earlier step is out of reach, so few claims need a comparison.
func (t *Slots) claimInBands(claimsPerSlot float64) {
	const claimsPerBand = 0.5
	seatOf := t.seatsByID()
	settled, claimed := make([]uint64, len(t.owners)/64), make([]uint64, len(t.owners)/64)
	reached := make([]uint32, len(t.seats))
	var open []uint32 // the ranks at which one member finds slots that are not settled
	for claims := claimsPerBand; claims < claimsPerSlot+claimsPerBand; claims += claimsPerBand {
		t.weakest = entrant{cost: uint64(claims / math.Ln2 * (1 << costFractionBits) / float64(t.totalWeight)), weight: 1}
		for i := range t.seats {
			sh, p, reach := t.shape, t.seats[i].permutation(), t.reach(i)
			open = slices.Grow(open[:0], int(reach-reached[i]))[:reach-reached[i]]
			n := 0
			for rank := reached[i]; rank < reach; rank++ {
				slot := sh.slot(p, rank)
				open[n] = rank
				n += int(^settled[slot/64] >> (slot % 64) & 1)
			}
			for _, rank := range open[:n] {
				slot := sh.slot(p, rank)
				t.challenge(slot, i, rank, seatOf)
				claimed[slot/64] |= 1 << (slot % 64)
			}
			reached[i] = reach
		}
		copy(settled, claimed)
	}
}

// reach returns how many of a member's ranks score no worse than weakest.
func (t *Slots) reach(seat int) uint32 {
	logs, weight := logarithms(), uint64(t.seats[seat].weight)
	return uint32(sort.Search(len(t.owners), func(rank int) bool {
		return ProductLess(t.weakest.cost, weight, logs.cost(t.shape.draw(uint32(rank))), uint64(t.weakest.weight))
	}))
}

// challenge gives a slot to the member that has it at rank, if it beats the owner. Weights are unequal.
func (t *Slots) challenge(slot uint32, seat int, rank uint32, seatOf []uint16) {
	owner, id := t.owners[slot], t.seats[seat].id
	if owner != nobody {
		// Costs fall with every rank, so they order equal weights too. No branch depends on who wins.
		held := int(seatOf[owner])
		heldCost := t.logs.cost(t.shape.draw(t.shape.rank(t.seats[held].ranking, t.shape.fold(slot))))
		ourHi, ourLo := bits.Mul64(t.logs.cost(t.shape.draw(rank)), uint64(t.seats[held].weight))
		theirHi, theirLo := bits.Mul64(heldCost, uint64(t.seats[seat].weight))
		_, wins := bits.Sub64(ourLo, theirLo, view.Bit[uint64](seat < held))
		_, wins = bits.Sub64(ourHi, theirHi, wins)
		id = owner ^ (owner^id)&-ID(wins)
	}
	t.owners[slot] = id
}

// standing orders members of equal weight: the lowest wins.
func standing(rank uint32, seat int) uint64 { return uint64(rank)<<16 | uint64(seat) }

// settleUnclaimed holds a full contest for each slot that has no owner.
func (t *Slots) settleUnclaimed() {
	for slot, owner := range t.owners {
		if owner == nobody {
			winner := t.winner(uint32(slot))
			t.owners[slot] = winner.id
			t.loosenBound(winner)
		}
	}
}

func (t *Slots) winner(slot uint32) entrant {
	sh := t.shape
	folded := sh.fold(slot)
	if t.logs == nil {
		lowest := uint64(math.MaxUint64)
		for i := range t.seats {
			lowest = min(lowest, standing(sh.rank(t.seats[i].ranking, folded), i))
		}
		return t.entrantAt(int(uint16(lowest)), uint32(lowest>>16))
	}
	best := t.entrantAt(0, sh.rank(t.seats[0].ranking, folded))
	for i := 1; i < len(t.seats); i++ {
		seat := &t.seats[i]
		if rank := sh.rank(seat.ranking, folded); best.mayLoseTo(sh.draw(rank), seat.weight) {
			if e := t.entrantAt(i, rank); e.beats(best) {
				best = e
			}
		}
	}
	return best
}

// loosenBound makes weakest no better than e.
func (t *Slots) loosenBound(e entrant) {
	e.cost = logarithms().cost(e.draw)
	if t.weakest.weight == 0 || ProductLess(t.weakest.cost, uint64(e.weight), e.cost, uint64(t.weakest.weight)) {
		t.weakest = e
	}
}

func (t *Slots) entrantAt(seat int, rank uint32) entrant {
	return t.entrant(t.shape.draw(rank), t.seats[seat].weight, t.seats[seat].id, seat)
}

// idCount returns one more than the highest ID.
func (t *Slots) idCount() (count int) {
	for i := range t.seats {
		count = max(count, int(t.seats[i].id)+1)
	}
	return count
}

func (t *Slots) seatsByID() []uint16 {
	seatOf := make([]uint16, t.idCount())
	for i := range t.seats {
		seatOf[t.seats[i].id] = uint16(i)
	}
	return seatOf
}

func (s *slotSeat) permutation() permutation { return permutation(permutation(s.ranking).inverse()) }
