package engine

import "slices"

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

// An entrant is one member's result in a contest.
type entrant struct {
	draw   uint64
	cost   uint64 // -log(draw); zero when weights are equal
	weight uint32
	id     ID
	seat   uint16 // the member's place in the order that wins ties
}

func (c *contest) entrant(draw uint64, weight uint32, id ID, seat int) entrant {
	e := entrant{draw: draw, weight: weight, id: id, seat: uint16(seat)}
	if c.logs != nil {
		e.cost = c.logs.cost(draw)
	}
	return e
}

func (e *entrant) beats(rival *entrant) bool {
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
func (e *entrant) mayLoseTo(draw uint64, weight uint32) bool {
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
func (b bar) clearedBy(e *entrant) bool {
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
		sortEntrants(s.entrants)
		s.order = s.order[:0]
		for i := range s.entrants {
			if e := &s.entrants[i]; len(s.entrants) == c.members || b.clearedBy(e) {
				s.order = append(s.order, e.id)
			}
		}
		if len(s.order) >= n {
			return s.order
		}
	}
}

func sortEntrants(entrants []entrant) {
	if len(entrants) <= 24 { // the usual case, in which calls to compare would take most of the time
		for i := 1; i < len(entrants); i++ {
			e, at := entrants[i], i
			for ; at > 0 && e.beats(&entrants[at-1]); at-- {
				entrants[at] = entrants[at-1]
			}
			entrants[at] = e
		}
		return
	}
	slices.SortFunc(entrants, func(a, b entrant) int {
		if a.beats(&b) {
			return -1
		}
		return 1
	})
}
