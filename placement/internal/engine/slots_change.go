package engine

import "slices"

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
	next.seats = slices.Concat(t.seats[:change.Seat], joiner, rest)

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
		p, seatOf := joiner[0].permutation(), next.seatsByID()
		for rank := range next.reach(change.Seat) {
			next.challenge(next.shape.slot(p, rank), change.Seat, rank, seatOf)
		}
	}
	return &next
}
