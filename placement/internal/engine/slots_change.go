package engine

import (
	"slices"

	"github.com/hashloom/hashloom/internal/view"
)

// A Change happens at one place in the list of members. A new weight is a
// leave and a join.
type Change struct {
	Seat         int
	Left, Joined bool
}

// Apply returns the table for members, which are t's after the change, though
// perhaps with other IDs. It visits only the slots that the change can affect.
func (t *Slots) Apply(change Change, members []Member) *Slots {
	next := *t
	next.contest = newContest(members)
	next.builtWeight = min(t.builtWeight, next.totalWeight)
	if next.totalWeight > 2*t.builtWeight || change.Left && t.members == 1 {
		return NewSlots(members, int(t.shape.bits))
	}

	var joiner []slotSeat
	if change.Joined {
		joiner = append(joiner, newSlotSeat(members[change.Seat]))
	}
	rest := t.seats[change.Seat:]
	if change.Left {
		rest = rest[1:]
	}
	next.setSeats(slices.Concat(t.seats[:change.Seat], joiner, rest))

	newID := slices.Repeat([]ID{nobody}, t.idCount())
	renumbered := change.Left
	for i := range next.seats {
		if seat := &next.seats[i]; i != change.Seat || !change.Joined {
			renumbered = renumbered || seat.id != members[i].ID
			newID[seat.id], seat.id = members[i].ID, members[i].ID
		}
	}

	next.owners = slices.Clone(t.owners)
	if renumbered {
		for slot, owner := range next.owners {
			next.owners[slot] = newID[owner]
		}
		next.settleUnclaimed()
	}
	if change.Joined {
		next.admit(change.Seat)
	}
	return &next
}

// admit lets a new member challenge for each slot that it could win.
func (t *Slots) admit(seat int) {
	sh, p, reach := t.shape, t.seats[seat].permutation(), t.reach(seat)
	if t.logs != nil {
		seatOf := t.seatsByID()
		for rank := range reach {
			t.challenge(sh.slot(p, rank), seat, rank, seatOf)
		}
		return
	}
	holders := make([]holder, t.idCount())
	for i := range t.seats {
		holders[t.seats[i].id] = holder{t.seats[i].ranking, uint32(view.Bit[uint](i > seat))}
	}
	sh.challengeEquals(t.owners, holders, claimant{p, t.seats[seat].id}, reach)
}

type holder struct {
	ranking
	losesTies uint32
}

// challengeEquals has no branch that depends on who wins.
func (sh shape) challengeEquals(owners []ID, holders []holder, c claimant, reach uint32) {
	for rank := range reach {
		slot := sh.slot(c.permutation, rank)
		owner := owners[slot]
		h := &holders[owner]
		wins := view.Bit[uint](rank < sh.rank(h.ranking, sh.fold(slot))+h.losesTies)
		owners[slot] = owner ^ (owner^c.id)&-ID(wins)
	}
}
