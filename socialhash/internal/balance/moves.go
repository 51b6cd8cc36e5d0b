package balance

import (
	"cmp"
	"context"
	"slices"
)

// price returns the cost of a move, raised if it would undo a recent one, part related
// groups or leave little headroom.
func (s *state) price(g, to int32) float64 {
	group, from := &s.Groups[g], s.Owners[g]
	price := max(group.Cost, s.minCost)
	switch {
	case from != group.Home: // it is moving anyway
		price /= 100
	case to == group.Left:
		price *= 1000
	case group.MovedLately:
		price *= 30
	}
	return price * (4 + s.kinship(g, from) - s.kinship(g, to) + min(s.fullness(to, group.Load), 2))
}

// An exchange moves a group to a node, and perhaps another back.
type exchange struct {
	group, to, back int32
	merit           float64 // relief for the price
}

// settle relieves the nodes that are out of bounds, the worst first, while it can.
func (s *state) settle(ctx context.Context) {
	for relieved := true; relieved; {
		relieved = false
		for _, node := range s.nodesBy(func(node int32) float64 { return -s.excess(node, s.none, s.none) }) {
			for s.excess(node, s.none, s.none) > 0 && ctx.Err() == nil {
				best := s.bestExchange(node)
				if best.merit == 0 {
					break
				}
				if s.move(best.group, best.to); best.back != Nowhere {
					s.move(best.back, node)
				}
				relieved = true
			}
		}
	}
}

// nodesBy returns the nodes in rising order of a figure.
func (s *state) nodesBy(figure func(node int32) float64) []int32 {
	nodes, figures := make([]int32, len(s.Nodes)), make([]float64, len(s.Nodes))
	for node := range int32(len(nodes)) {
		nodes[node], figures[node] = node, figure(node)
	}
	slices.SortStableFunc(nodes, func(a, b int32) int { return cmp.Compare(figures[a], figures[b]) })
	return nodes
}

// bestExchange tries swaps only if no single move helps.
func (s *state) bestExchange(from int32) (best exchange) {
	for _, g := range s.members[from] {
		for to := range int32(len(s.Nodes)) {
			if to != from {
				s.consider(&best, g, to, Nowhere)
			}
		}
	}
	if best.merit > 0 {
		return best
	}
	const maxSwaps = 200_000
	swaps := 0
	for _, to := range s.nodesBy(func(node int32) float64 { return s.fullness(node, s.none) }) {
		for _, back := range s.members[to] {
			if to == from || swaps > maxSwaps {
				break
			}
			for _, g := range s.members[from] {
				s.consider(&best, g, to, back)
			}
			swaps += len(s.members[from])
		}
	}
	return best
}

func (s *state) consider(best *exchange, g, to, back int32) {
	from, out, in := s.Owners[g], s.Groups[g].Load, s.none
	if back != Nowhere {
		in = s.Groups[back].Load
	}
	harm := s.excess(to, out, in) - s.excess(to, s.none, s.none)
	left := s.excess(from, in, out)
	relief := s.excess(from, s.none, s.none) - left - harm
	// Shifting much load for little relief would follow the noise in the loads.
	cures := left == 0 && harm <= 0
	if relief < 1e-9 && !cures || !cures && relief*10*float64(len(s.units)) < s.bulk(out)+s.bulk(in) {
		return
	}
	price := s.price(g, to)
	if back != Nowhere {
		price = float64(price) + float64(s.price(back, from))
	}
	if relief/price > best.merit {
		*best = exchange{g, to, back, relief / price}
	}
}

// fill brings a node that has joined up to its share, less the tolerance, from the fullest nodes.
func (s *state) fill(ctx context.Context, to int32) {
	for s.fullness(to, s.none) < max(1-s.Tolerance, 0.5) && ctx.Err() == nil {
		var best exchange
		for _, from := range s.nodesBy(func(node int32) float64 { return -s.fullness(node, s.none) }) {
			for _, g := range s.members[from] {
				load := s.Groups[g].Load
				if len(s.members[from]) == 1 || s.fullness(to, load) >= s.fullness(from, s.none) || s.excess(to, load, s.none) > 0 && len(s.members[to]) > 0 {
					continue
				}
				if merit := s.bulk(load) / s.price(g, to); merit > best.merit {
					best = exchange{group: g, merit: merit}
				}
			}
			if best.merit > 0 {
				break
			}
		}
		if best.merit == 0 {
			return
		}
		s.move(best.group, to)
	}
}
