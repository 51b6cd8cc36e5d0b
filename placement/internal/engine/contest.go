package engine

import (
	"math"
	"math/bits"
	"slices"

	"github.com/hashloom/hashloom/internal/view"
)

// In a contest every member draws a uniform 64-bit number, and the lowest
// score, -log(draw)/weight, wins. The chance to win is then the member's share
// of the weight, and no member's score depends on another's presence. Engines
// differ only in how a member draws.
type contest struct {
	members     int
	totalWeight uint64
	logs        *logTable // nil when weights are equal: the highest draw wins
}

func newContest(members []Member) contest {
	c := contest{members: len(members)}
	weighted := false
	for _, m := range members {
		c.totalWeight += uint64(m.Weight)
		weighted = weighted || m.Weight != members[0].Weight
	}
	if weighted {
		c.logs = logarithms()
	}
	return c
}

// An entrant is one member's result in a contest. With four fields at most, the
// compiler keeps it in registers.
type entrant struct {
	draw   uint64
	cost   uint64 // -log(draw); zero when weights are equal
	weight uint32
	identity
}

type identity struct {
	id   ID
	seat uint16 // the member's place in the order that wins ties
}

func (c *contest) entrant(draw uint64, weight uint32, id ID, seat int) entrant {
	e := entrant{draw: draw, weight: weight, identity: identity{id, uint16(seat)}}
	if c.logs != nil {
		e.cost = c.logs.cost(draw)
	}
	return e
}

func (e entrant) beats(rival entrant) bool {
	if e.weight == rival.weight {
		return e.draw > rival.draw || e.draw == rival.draw && e.seat < rival.seat
	}
	if ProductLess(rival.cost, uint64(e.weight), e.cost, uint64(rival.weight)) {
		return false
	}
	return e.seat < rival.seat || ProductLess(e.cost, uint64(rival.weight), rival.cost, uint64(e.weight))
}

// mayLoseTo is false for most draws that do not beat e, at the price of no
// logarithm: -ln(x) >= 1-x.
func (e entrant) mayLoseTo(draw uint64, weight uint32) bool {
	return !ProductLess(e.cost, uint64(weight), costFloor(^draw>>(64-barBits)), uint64(e.weight))
}

// costFloor returns a lower bound on the cost of a draw that lies shortfall
// below 1, in a bar's units. Costs are in base 2, and 23/16 is under 1/ln 2.
func costFloor(shortfall uint64) uint64 {
	return shortfall * 23 << (costFractionBits - barBits - 4)
}

// A bar is a bound on scores, in units of 2^-40, that costs no logarithm to
// test. It keeps the members that cannot be among the first few out of a contest.
type bar uint64

const (
	barBits     = 40
	openBar bar = 1 << barBits
)

// admits is false only if the score is above b, since -ln(x) >= 1-x.
func (b bar) admits(draw uint64, weight uint32) bool {
	return ^draw>>(64-barBits) <= uint64(b)*uint64(weight)
}

// clearedBy reports whether e beats everyone that b does not admit.
func (b bar) clearedBy(e entrant) bool {
	return ProductLess(e.cost, 1, costFloor(uint64(b)), uint64(e.weight))
}

// barFor returns a bar that admits about n members.
func (c *contest) barFor(n int) bar { return min(openBar, bar(uint64(n)<<barBits/c.totalWeight+1)) }

// rank returns at least the n best members, in order. admit appends the
// members that a bar admits.
func (c *contest) rank(s *Scratch, n int, admit func([]entrant, bar) []entrant) []ID {
	for b := c.barFor(n + n/4 + 2); ; b *= 2 {
		s.entrants = admit(s.entrants[:0], min(b, openBar))
		if len(s.entrants) < n {
			continue
		}
		s.order = s.order[:0]
		for _, key := range c.sorted(s) {
			if e := s.entrants[uint16(key)]; len(s.entrants) == c.members || b.clearedBy(e) {
				s.order = append(s.order, e.id)
			}
		}
		if len(s.order) >= n {
			return s.order
		}
	}
}

// sorted returns the places of s.entrants from the best to the worst, each in the
// low 16 bits of a word. It sorts by rounded scores, and only where those tie by exact ones.
func (c *contest) sorted(s *Scratch) []uint64 {
	s.keys = s.keys[:0]
	for i := range s.entrants {
		score := ^s.entrants[i].draw
		if e := &s.entrants[i]; c.logs != nil {
			score = e.cost / uint64(e.weight)
		}
		s.keys = append(s.keys, score&^math.MaxUint16|uint64(i))
	}
	sortDistinct(s.keys)
	for i := 1; i < len(s.keys); i++ {
		if s.keys[i]>>16 == s.keys[i-1]>>16 {
			slices.SortFunc(s.keys, func(a, b uint64) int { return 1 - 2*view.Bit[int](s.entrants[uint16(a)].beats(s.entrants[uint16(b)])) })
			break
		}
	}
	return s.keys
}

// sortDistinct puts each of a few keys in place by counting those below it, which takes no branch.
func sortDistinct(keys []uint64) {
	var few [24]uint64
	if len(keys) > len(few) {
		slices.Sort(keys)
		return
	}
	unsorted := few[:copy(few[:], keys)]
	for _, key := range unsorted {
		var below uint64
		for _, other := range unsorted {
			_, borrow := bits.Sub64(other, key, 0)
			below += borrow
		}
		keys[below] = key
	}
}
