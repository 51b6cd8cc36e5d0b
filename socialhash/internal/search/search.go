// Package search improves a partition by moving one vertex at a time.
//
// Floating-point products are converted explicitly before they are added to
// anything. That stops the compiler from fusing the two, and so keeps results
// the same on every CPU.
package search

import (
	"math"
	"slices"

	"github.com/hashloom/hashloom/socialhash/internal/graph"
)

// An objective says how much a vertex is drawn to each group.
type objective interface {
	// rate adds to t the worth of v in each group, were it in none. The difference
	// between two is the gain of a move.
	rate(v int32, t *graph.Tally)
	// move is called before v changes group.
	move(v, from, to int32)
}

// Bounds are what the levels of one partitioning share.
type Bounds struct {
	Limit int64
	// Reserved is, by group, the weight that it holds beside the vertices.
	Reserved []int64
	// prices is, by group, what a unit of weight pays to be there when it is at the limit.
	prices []float64
}

// NewBounds returns the bounds for that many empty groups.
func NewBounds(groups int, limit int64) *Bounds {
	return &Bounds{limit, make([]int64, groups), make([]float64, groups)}
}

// Groups returns their number.
func (b *Bounds) Groups() int { return len(b.Reserved) }

// Loads returns the weight of each group.
func (b *Bounds) Loads(weights []int64, groups []int32) []int64 {
	loads := graph.SumBy(weights, groups, b.Groups())
	for g, reserved := range b.Reserved {
		loads[g] += reserved
	}
	return loads
}

// Unplaced is the group of a vertex that has none yet.
const Unplaced = -1

// A Search moves vertices between any number of groups.
type Search struct {
	bounds    *Bounds
	objective objective
	groups    []int32
	weights   []int64
	loads     []int64
	pins      int
	order     []int32
	tallies   *graph.Tallies
	// leads is, by vertex, a low estimate of what it would lose by its best move.
	leads []int64
	// density is the worth at stake for each unit of weight, and the scale of prices.
	density float64
	// slope is how fast a price rises with load. At 0 the limit is hard.
	slope float64
	spare int32 // a group with room, for vertices that have no ties to any
	homes *Homes
}

const unknownLead = math.MinInt64 / 2

func newSearch(network graph.Network, groups []int32, bounds *Bounds, worth float64) *Search {
	rows, weights := network.Vertices()
	return &Search{
		bounds: bounds, groups: groups, weights: weights, loads: bounds.Loads(weights, groups),
		pins: len(rows.Items), order: graph.Identity(len(groups)), tallies: graph.NewTallies(bounds.Groups()),
		leads:   slices.Repeat([]int64{unknownLead}, len(groups)),
		density: (worth + 1) / float64(graph.Sum(weights)+1),
	}
}

// Trade visits every vertex with the limit made soft: a group charges a price that
// rises with its load, by stiffness times the mean worth of a vertex when it is twice
// the limit. So a vertex that gains much can enter a full group and drive out one that
// loses little. Prices carry over, which draws loads back to the limit round by round.
// It returns the number of moves.
func (s *Search) Trade(stiffness float64) int {
	s.slope = stiffness * s.density / float64(s.bounds.Limit)
	moves := s.sweep()
	for g, load := range s.loads {
		s.bounds.prices[g] = s.price(int32(g), load)
	}
	s.slope = 0
	return moves
}

// Improve visits every vertex, and makes the moves that gain and keep within the
// limit.
func (s *Search) Improve() { s.sweep() }

func (s *Search) sweep() (moves int) {
	s.spare = int32(slices.Index(s.loads, slices.Min(s.loads)))
	s.tallies.Sweep(s.order, s.pins, func(t *graph.Tally, v int32) int32 {
		to, _ := s.propose(t, v)
		return to
	}, func(t *graph.Tally, v, _ int32) {
		// Earlier commits may have spoilt the proposal, so it is made again.
		if to, gain := s.propose(t, v); to != graph.Stay && s.homes.allow(v, s.groups[v], to) {
			s.move(v, to, gain)
			moves++
		}
	})
	return moves
}

func (s *Search) price(g int32, load int64) float64 {
	if price := s.bounds.prices[g] + float64(s.slope*float64(load-s.bounds.Limit)); price > 0 {
		return price
	}
	return 0
}

// rent returns what a weight pays in a group that has this load with it.
func (s *Search) rent(g int32, load, weight int64) int64 {
	const unaffordable = 1 << 60
	if s.slope > 0 {
		return int64(s.price(g, load) * float64(weight))
	} else if load > s.bounds.Limit {
		return unaffordable
	}
	return 0
}

func (s *Search) propose(t *graph.Tally, v int32) (to int32, gain int64) {
	own, w, rent := s.groups[v], s.weights[v], int64(0)
	if s.slope > 0 {
		rent = s.rent(own, s.loads[own], w)
	}
	if s.leads[v] > rent || s.loads[own] == w { // the last one stays
		return graph.Stay, 0
	}
	return s.bestMove(t, v, -rent)
}

// bestMove returns the group where v gains most after rent, if that is above floor,
// or equal to it and evens out the loads.
func (s *Search) bestMove(t *graph.Tally, v int32, floor int64) (to int32, gain int64) {
	s.objective.rate(v, t)
	s.homes.rate(v, t)
	own, w := s.groups[v], s.weights[v]
	var here, bestLoad, rival int64
	if own != Unplaced {
		here, bestLoad = t.Sums[own], s.loads[own]
	}
	to, best := int32(graph.Stay), here+floor
	consider := func(g int32, worth int64) {
		load := s.loads[g] + w
		if net := worth - s.rent(g, load, w); net > best || net == best && load < bestLoad {
			to, best, bestLoad, gain = g, net, load, worth-here
		}
	}
	for _, g := range t.Labels() {
		if worth := t.Sums[g]; g != own {
			if rival = max(rival, worth); worth >= best {
				consider(g, worth)
			}
		}
	}
	if best < 0 && s.spare != own {
		consider(s.spare, t.Sums[s.spare])
	}
	t.Clear()
	s.leads[v] = here - rival
	return to, gain
}

func (s *Search) move(v, to int32, gain int64) {
	from := s.groups[v]
	s.objective.move(v, from, to)
	s.homes.move(v, from, to)
	if from != Unplaced {
		s.loads[from] -= s.weights[v]
	}
	s.loads[to] += s.weights[v]
	s.groups[v], s.leads[v] = to, min(0, gain-1)
	if to == s.spare && s.loads[to] >= s.bounds.Limit {
		s.findSpare(1)
	}
}

// findSpare looks for a group with room for a weight. If there is none it takes the lightest.
func (s *Search) findSpare(weight int64) {
	lightest := s.spare
	for range s.loads {
		if s.loads[s.spare]+weight <= s.bounds.Limit {
			return
		}
		if s.spare = (s.spare + 1) % int32(len(s.loads)); s.loads[s.spare] < s.loads[lightest] {
			lightest = s.spare
		}
	}
	s.spare = lightest
}

const anyLoss = -1 << 58

// Place gives each unplaced vertex its best group with room, or else the lightest.
func (s *Search) Place() {
	for v, g := range s.groups {
		if v := int32(v); g == Unplaced {
			s.findSpare(s.weights[v])
			to, gain := s.bestMove(s.tallies.Of(0), v, anyLoss)
			if to == graph.Stay {
				to = s.spare
			}
			s.move(v, to, gain)
		}
	}
}

// Rebalance takes from each overfull group the vertices that lose least for their
// weight. It leaves a group overfull if none of its vertices fits elsewhere.
func (s *Search) Rebalance() {
	if slices.Max(s.loads) <= s.bounds.Limit {
		return
	}
	overfull := func(v int32) bool { return s.loads[s.groups[v]] > s.bounds.Limit }
	// The bits of a float are in the order of its size.
	rank := func(v int32, gain int64) int64 {
		size := int64(math.Float64bits(math.Abs(float64(gain)) / float64(s.weights[v])))
		return size * (gain>>63 | 1)
	}
	queue := newHeap(len(s.groups))
	for _, v := range s.order {
		if overfull(v) && s.weights[v] > 0 {
			queue.set(v, rank(v, -s.leads[v]))
		}
	}
	for !queue.empty() {
		v := queue.pop()
		if !overfull(v) {
			continue
		}
		s.findSpare(s.weights[v])
		to, gain := s.bestMove(s.tallies.Of(0), v, anyLoss)
		switch {
		case to == graph.Stay:
		case !queue.empty() && rank(v, gain) < queue.top().key:
			queue.set(v, rank(v, gain))
		default:
			s.move(v, to, gain)
		}
	}
}
