package placement

import (
	"iter"

	"github.com/hashloom/hashloom/placement/internal/engine"
)

// maxPeriod bounds the remainders that an exact comparison of two sizes visits.
const maxPeriod = 1 << 21

// A space is the hashes 0 to last, cut into pieces such that two tables each
// treat all of a piece alike. Every key's hash is in the space or, for tables
// that take a remainder, acts like one that is.
type space struct {
	last   uint64
	ranged []engine.Ranged // nil if every hash is a piece
	slots  engine.Slotted  // set if each piece is a slot of both tables
}

// A piece is the hashes first to last, both included.
type piece struct{ first, last uint64 }

func (p piece) size() float64 { return float64(p.last-p.first) + 1 }

// commonSpace returns false if the two tables can only be compared key by key.
func commonSpace(a, b *Table) (space, bool) {
	if a.hash != b.hash {
		return space{}, false
	}
	rangedA, _ := a.engine.(engine.Ranged)
	rangedB, _ := b.engine.(engine.Ranged)
	slottedA, _ := a.engine.(engine.Slotted)
	slottedB, _ := b.engine.(engine.Slotted)
	slotted := slottedA != nil && slottedB != nil

	switch {
	case rangedA != nil && rangedB != nil:
		s := space{last: a.hash.Max(), ranged: []engine.Ranged{rangedA, rangedB}}
		if slotted && slottedA.SlotCount() == slottedB.SlotCount() {
			s.slots = slottedA
		}
		return s, true
	case rangedA == nil && rangedB == nil && slotted:
		period := leastCommonMultiple(uint64(slottedA.SlotCount()), uint64(slottedB.SlotCount()))
		return space{last: period - 1}, period <= max(maxPeriod, uint64(slottedA.SlotCount()))
	}
	return space{}, false
}

func (s space) size() float64 { return piece{0, s.last}.size() }

func (s space) pieces() iter.Seq[piece] {
	return func(yield func(piece) bool) {
		for p := (piece{}); ; p.first = p.last + 1 {
			p.last = p.first
			if s.ranged != nil {
				p.last = min(s.last, s.ranged[0].RangeEnd(p.first), s.ranged[1].RangeEnd(p.first))
			}
			if !yield(p) || p.last == s.last {
				return
			}
		}
	}
}

// slotCount returns how many slots the space has, or 0 if it has only hashes.
func (s space) slotCount() int {
	switch {
	case s.slots != nil:
		return s.slots.SlotCount()
	case s.ranged == nil:
		return int(s.last) + 1
	}
	return 0
}

// inSlots renumbers p by slot, if the space has slots.
func (s space) inSlots(p piece) piece {
	if s.slots == nil {
		return p
	}
	return piece{uint64(s.slots.Slot(p.first)), uint64(s.slots.Slot(p.last))}
}

func leastCommonMultiple(a, b uint64) uint64 {
	divisor, rest := a, b
	for rest != 0 {
		divisor, rest = rest, divisor%rest
	}
	return a / divisor * b
}
