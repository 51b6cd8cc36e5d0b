package engine

import (
	"iter"
	"math"
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/hashloom/hashloom/internal/mixhash"
)

// A Walk is one member's way through a Maglev table.
type Walk struct {
	Start, Skip uint32
	// Rounds yields without end the rounds, from 1, in which the member takes a
	// cell. The heaviest member should take one in about every round.
	Rounds iter.Seq[int]
}

// Maglev is a table of a prime number of cells, which the members fill by
// taking turns (Eisenbud et al., NSDI 2016). A hash's cell is the hash modulo
// that number.
type Maglev struct {
	owners []ID
	seats  []maglevSeat
	contest
}

type maglevSeat struct {
	// As fractions of 2^64: the step from a cell's rank to the next cell's, and
	// the rank of cell 0.
	rankStep, firstRank uint64
	weight              uint32
	id                  ID
}

// ScaledMaglev is hashloom's own Maglev. It finds a cell by scaling the hash,
// which needs no division and makes each cell a range of hashes.
type ScaledMaglev struct{ Maglev }

// NewScaledMaglev fills a table of size cells.
func NewScaledMaglev(members []Member, size int) *ScaledMaglev {
	heaviest := uint64(HeaviestWeight(members))
	return &ScaledMaglev{*NewMaglev(members, size, func(m Member) Walk {
		hash, weight := xxh3.HashString(m.Name), uint64(m.Weight)
		return Walk{
			Start: uint32(hash % uint64(size)),
			Skip:  uint32(mixhash.SplitMix(hash)%uint64(size-1) + 1),
			Rounds: func(yield func(int) bool) {
				// Turn k falls in round ceil((k - 1/2) * heaviest / weight).
				for due := heaviest; yield(int((due + 2*weight - 1) / (2 * weight))); {
					due += 2 * heaviest
				}
			},
		}
	})}
}

// NewMaglev fills a table of size cells, a prime.
func NewMaglev(members []Member, size int, walkOf func(Member) Walk) *Maglev {
	t := &Maglev{
		owners:  slices.Repeat([]ID{nobody}, size),
		seats:   make([]maglevSeat, len(members)),
		contest: newContest(members),
	}
	walks := make([]Walk, len(members))
	for i, m := range members {
		walks[i] = walkOf(m)
		t.seats[i] = newMaglevSeat(m, walks[i], uint64(size))
	}

	// Enough rounds to fill the table even if each member is two turns behind.
	rounds := uint64(size+2*len(members))*uint64(HeaviestWeight(members))/t.totalWeight + 2
	for _, seat := range turns(walks, int(rounds))[:size] {
		walk := &walks[seat]
		cell, skip := walk.Start, walk.Skip
		for t.owners[cell] != nobody {
			cell += skip
			cell = min(cell, cell-uint32(size))
		}
		t.owners[cell], walk.Start = members[seat].ID, cell
	}
	return t
}

// turns returns the seats in the order in which they take cells. A counting
// sort spares the rounds a visit to every light member.
func turns(walks []Walk, rounds int) []uint16 {
	eachTurn := func(visit func(seat, round int)) {
		for seat, walk := range walks {
			for round := range walk.Rounds {
				if round > rounds {
					break
				}
				visit(seat, round)
			}
		}
	}
	starts := make([]int32, rounds+2)
	eachTurn(func(_, round int) { starts[round+1]++ })
	for round := 1; round < len(starts); round++ {
		starts[round] += starts[round-1]
	}
	order := make([]uint16, starts[rounds+1])
	eachTurn(func(seat, round int) {
		order[starts[round]] = uint16(seat)
		starts[round]++
	})
	return order
}

// newMaglevSeat inverts a walk: a cell's rank is (cell - start) / skip modulo
// size. Held as fractions of 2^64, ranks wrap round without a division.
func newMaglevSeat(m Member, walk Walk, size uint64) maglevSeat {
	inverse := uint64(1)
	for base, power := uint64(walk.Skip), size-2; power > 0; base, power = base*base%size, power/2 {
		if power%2 == 1 {
			inverse = inverse * base % size
		}
	}
	fraction := func(rank uint64) uint64 {
		quotient, _ := bits.Div64(rank%size, 0, size)
		return quotient + 1
	}
	return maglevSeat{fraction(inverse), fraction((size - uint64(walk.Start)) * inverse), m.Weight, m.ID}
}

// HeaviestWeight returns the highest weight.
func HeaviestWeight(members []Member) (heaviest uint32) {
	for _, m := range members {
		heaviest = max(heaviest, m.Weight)
	}
	return heaviest
}

// preferForCell puts the owner first and the others by how early their walks
// come to the cell, which is roughly the order in which they would inherit it.
func (t *Maglev) preferForCell(s *Scratch, cell, n int) []ID {
	return s.putFirst(t.owners[cell], t.rank(s, n, func(entrants []entrant, b bar) []entrant {
		for i := range t.seats {
			seat := &t.seats[i]
			if draw := ^(seat.firstRank + uint64(cell)*seat.rankStep); b.admits(draw, seat.weight) {
				entrants = append(entrants, t.entrant(draw, seat.weight, seat.id, i))
			}
		}
		return entrants
	}))
}

// Slot implements Slotted.
func (t *Maglev) Slot(hash uint64) int { return int(hash % uint64(len(t.owners))) }

// Owner implements Engine.
func (t *Maglev) Owner(hash uint64) ID { return t.owners[t.Slot(hash)] }

// Prefer implements Engine.
func (t *Maglev) Prefer(s *Scratch, hash uint64, n int) []ID {
	return t.preferForCell(s, t.Slot(hash), n)
}

// SlotCount implements Slotted.
func (t *Maglev) SlotCount() int { return len(t.owners) }

// SlotOwner implements Slotted.
func (t *Maglev) SlotOwner(slot int) ID { return t.owners[slot] }

// Size implements Engine.
func (t *Maglev) Size() int { return sizeOf(t.owners) + sizeOf(t.seats) }

// Slot implements Slotted.
func (t *ScaledMaglev) Slot(hash uint64) int {
	cell, _ := bits.Mul64(hash, uint64(len(t.owners)))
	return int(cell)
}

// Owner implements Engine.
func (t *ScaledMaglev) Owner(hash uint64) ID { return t.owners[t.Slot(hash)] }

// Prefer implements Engine.
func (t *ScaledMaglev) Prefer(s *Scratch, hash uint64, n int) []ID {
	return t.preferForCell(s, t.Slot(hash), n)
}

// Cells implements Scaled.
func (t *ScaledMaglev) Cells() []ID { return t.owners }

// RangeEnd implements Ranged.
func (t *ScaledMaglev) RangeEnd(hash uint64) uint64 {
	last, _ := bits.Div64(uint64(t.Slot(hash)), math.MaxUint64, uint64(len(t.owners)))
	return last
}
