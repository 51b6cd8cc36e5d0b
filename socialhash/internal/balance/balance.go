// Package balance keeps nodes within their bounds by moving few groups.
//
// Products are converted explicitly before they are added to anything, which keeps the
// compiler from fusing the two, and so results the same on every CPU.
package balance

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/hashloom/hashloom/socialhash/internal/pack"
)

// Nowhere stands for no node.
const Nowhere = -1

// Rounding is the factor by which a sum may pass a bound that it really meets.
const Rounding = 1 + 1e-12

// A Node has figures by dimension.
type Node struct{ Capacity, Share []float64 }

// A Group is to be put on a node.
type Group struct {
	Load        []float64
	Cost        float64
	Home        int32
	MovedLately bool
	Left        int32 // the node that it then left
}

// A Problem is one round.
type Problem struct {
	Nodes     []Node
	Groups    []Group
	Tolerance float64
}

// A Result has an owner for each group, and figures by node and dimension.
type Result struct {
	Owners        []int32
	Loads, Bounds [][]float64
	Level         bool
}

type state struct {
	*Problem
	Result
	members [][]int32   // by node
	fair    [][]float64 // by node and dimension
	units   []float64   // by dimension, the mean load of a node
	none    []float64   // no load
	minCost float64
}

// Solve returns nil if it finds no way to meet the capacities.
func (p *Problem) Solve(ctx context.Context) *Result {
	s := newState(p)
	joined := s.start()
	for _, node := range joined {
		s.fill(ctx, node)
	}
	if s.settle(ctx); s.overCapacity() {
		if !s.repack() {
			return nil
		}
		s.settle(ctx)
	}
	s.undoNeedless(joined)
	s.Level = true
	for node := range int32(len(p.Nodes)) {
		s.Level = s.Level && s.excess(node, s.none, s.none) == 0
	}
	return &s.Result
}

func newState(p *Problem) *state {
	dimensions := len(p.Groups[0].Load)
	s := &state{Problem: p, members: make([][]int32, len(p.Nodes)), units: make([]float64, dimensions), none: make([]float64, dimensions)}
	s.Owners = slices.Repeat([]int32{Nowhere}, len(p.Groups))
	totals, shares := make([]float64, dimensions), make([]float64, dimensions)
	for _, group := range p.Groups {
		add(totals, group.Load)
		s.minCost = max(s.minCost, group.Cost/1e6)
	}
	s.minCost = cmp.Or(s.minCost, 1)
	for _, node := range p.Nodes {
		add(shares, node.Share)
	}
	for d, total := range totals {
		s.units[d] = cmp.Or(total/float64(len(p.Nodes)), 1)
	}
	for _, node := range p.Nodes {
		fair, bound := make([]float64, dimensions), make([]float64, dimensions)
		for d, total := range totals {
			fair[d] = total * node.Share[d] / cmp.Or(shares[d], 1)
			bound[d] = min(node.Capacity[d], fair[d]*(1+p.Tolerance))
		}
		s.fair, s.Bounds, s.Loads = append(s.fair, fair), append(s.Bounds, bound), append(s.Loads, make([]float64, dimensions))
	}
	return s
}

func add(sums, loads []float64) {
	for d, load := range loads {
		sums[d] += load
	}
}

func (s *state) move(g, to int32) {
	if from := s.Owners[g]; from != Nowhere {
		s.members[from] = slices.DeleteFunc(s.members[from], func(other int32) bool { return other == g })
		clear(s.Loads[from]) // subtracting would leave rounding errors behind
		for _, other := range s.members[from] {
			add(s.Loads[from], s.Groups[other].Load)
		}
	}
	s.Owners[g], s.members[to] = to, append(s.members[to], g)
	add(s.Loads[to], s.Groups[g].Load)
}

// excess returns how far a node would be out of bounds with one load more and one less.
// Passing a capacity counts far more than being above the level.
func (s *state) excess(node int32, in, out []float64) (excess float64) {
	for d, load := range s.Loads[node] {
		if load += in[d] - out[d]; load > s.Bounds[node][d]*Rounding {
			excess += (load - s.Bounds[node][d]) / s.units[d]
			if capacity := s.Nodes[node].Capacity[d]; load > capacity*Rounding {
				excess += 1e4 * (load - capacity) / s.units[d]
			}
		}
	}
	return excess
}

// fullness returns the highest ratio of load to fair share, were a load added.
func (s *state) fullness(node int32, in []float64) (fullness float64) {
	for d, load := range s.Loads[node] {
		if load += in[d]; load > 0 {
			fullness = max(fullness, min(load/s.fair[node][d], 1e6))
		}
	}
	return fullness
}

// bulk puts the dimensions of a load on one scale.
func (s *state) bulk(load []float64) (bulk float64) {
	for d, unit := range s.units {
		bulk += load[d] / unit
	}
	return bulk
}

// kinship returns from 0 to 1 how much of a group's near numbers a node holds.
func (s *state) kinship(g, node int32) (kinship float64) {
	for distance, weight := range [...]float64{0.3, 0.13, 0.07} {
		for _, other := range [...]int{int(g) - distance - 1, int(g) + distance + 1} {
			if other >= 0 && other < len(s.Owners) && s.Owners[other] == node {
				kinship += weight
			}
		}
	}
	return kinship
}

// start puts groups at home and finds places for the rest. It returns the nodes that have joined.
func (s *state) start() (joined []int32) {
	if !slices.ContainsFunc(s.Groups, func(g Group) bool { return g.Home != Nowhere }) {
		s.dealRuns()
		return nil
	}
	for g, group := range s.Groups {
		if group.Home != Nowhere {
			s.move(int32(g), group.Home)
		}
	}
	for node, members := range s.members {
		if len(members) == 0 {
			joined = append(joined, int32(node))
		}
	}
	for g := range int32(len(s.Groups)) {
		if load := s.Groups[g].Load; s.Owners[g] == Nowhere {
			best, least := int32(0), math.Inf(1)
			for node := range int32(len(s.Nodes)) {
				harm := s.excess(node, load, s.none) - s.excess(node, s.none, s.none)
				if harm = float64(1e6*harm) + s.fullness(node, load) - float64(s.kinship(g, node)/2); harm < least {
					best, least = node, harm
				}
			}
			s.move(g, best)
		}
	}
	return joined
}

// dealRuns gives each node a run of consecutive groups.
func (s *state) dealRuns() {
	const least = 1e-9 // so that idle groups are spread too
	padding := least * float64(len(s.Groups)) / float64(len(s.Nodes))
	node, dealt, end := 0, 0.0, s.bulk(s.fair[0])+padding
	for g, group := range s.Groups {
		bulk := s.bulk(group.Load) + least
		for dealt+float64(bulk/2) > end && node+1 < len(s.Nodes) {
			node++
			end += s.bulk(s.fair[node]) + padding
		}
		s.move(int32(g), int32(node))
		dealt += bulk
	}
}

func (s *state) overCapacity() bool {
	for node, loads := range s.Loads {
		for d, load := range loads {
			if load > s.Nodes[node].Capacity[d]*Rounding {
				return true
			}
		}
	}
	return false
}

func (s *state) repack() bool {
	problem := pack.Problem{Dimensions: len(s.units), Preferred: s.Owners}
	for _, group := range s.Groups {
		problem.Sizes = append(problem.Sizes, group.Load...)
	}
	for _, node := range s.Nodes {
		for _, capacity := range node.Capacity {
			problem.Room = append(problem.Room, capacity*math.Sqrt(Rounding))
		}
	}
	owners := problem.Solve()
	for g, node := range owners {
		if node != s.Owners[g] {
			s.move(int32(g), node)
		}
	}
	return owners != nil
}

// undoNeedless sends home, dearest first, the groups that later moves have made room for.
func (s *state) undoNeedless(joined []int32) {
	var away []int32
	for g, group := range s.Groups {
		if group.Home != Nowhere && group.Home != s.Owners[g] && !slices.Contains(joined, s.Owners[g]) {
			away = append(away, int32(g))
		}
	}
	slices.SortStableFunc(away, func(a, b int32) int { return cmp.Compare(s.Groups[b].Cost, s.Groups[a].Cost) })
	for _, g := range away {
		if group := s.Groups[g]; s.excess(group.Home, group.Load, s.none) == 0 {
			s.move(g, group.Home)
		}
	}
}
