package multilevel

import (
	"context"
	"slices"

	"github.com/hashloom/hashloom/socialhash/internal/graph"
	"github.com/hashloom/hashloom/socialhash/internal/search"
)

// An Adaptation changes a previous partition as little as it can.
type Adaptation struct {
	// Needed is the number of vertices that had to leave a group that still exists.
	Needed int64

	nets     Nets
	h        *graph.Hypergraph
	previous []int32
	homes    *search.Homes
	groups   []int32
}

const adaptFocus = 0.9

// Adapt makes only the moves that the bounds demand. A previous group may be
// [search.Unplaced], or one that is gone. It returns nil if the weights do not fit.
func (p Nets) Adapt(h *graph.Hypergraph, previous []int32) *Adaptation {
	a := &Adaptation{nets: p, h: h, previous: previous}
	a.homes = a.homesOf(previous, slices.Repeat([]int64{1}, len(previous)))
	a.groups = slices.Clone(a.homes.Groups)
	s := a.search(h, a.groups, a.homes)
	s.Place()
	s.Rebalance()
	if !Fit(h, a.groups, p.Bounds) {
		return nil
	}
	a.homes.Count(a.groups)
	a.Needed = a.homes.Away
	return a
}

func (a *Adaptation) homesOf(previous []int32, objects []int64) *search.Homes {
	homes := &search.Homes{Groups: slices.Clone(previous), Objects: objects}
	for v, g := range previous {
		if int(g) >= a.nets.Bounds.Groups() {
			homes.Groups[v] = search.Unplaced
		}
	}
	return homes
}

func (a *Adaptation) search(h *graph.Hypergraph, groups []int32, homes *search.Homes) *search.NetSearch {
	s := search.ForNets(h, groups, a.nets.Bounds, a.nets.Cut)
	s.Focus(adaptFocus)
	s.Anchor(homes, 1)
	return s
}

// Improve makes up to that many more moves, the best first, each of which gains more
// than minGain nets of mean weight. It returns the groups.
func (a *Adaptation) Improve(ctx context.Context, moves int64, minGain float64) []int32 {
	displaced := a.Needed
	for _, g := range a.homes.Groups {
		if g == search.Unplaced {
			displaced++
		}
	}
	a.homes.MaxAway = a.Needed + moves
	// Vertices that move one by one scatter. When many must, clusters move instead.
	if displaced*20 > int64(len(a.groups)) {
		groups := a.moveClusters(ctx, a.h, a.previous, a.homes.Objects, a.Needed+moves/2)
		if Fit(a.h, groups, a.nets.Bounds) {
			if a.homes.Count(groups); a.homes.Away <= a.homes.MaxAway {
				a.groups = groups
			}
		}
	}
	s := a.search(a.h, a.groups, a.homes)
	for penalty := 16 * minGain; penalty >= minGain && ctx.Err() == nil; penalty /= 2 {
		s.Anchor(a.homes, penalty)
		s.Improve()
	}
	s.Relax(1)
	s.Improve()
	return a.groups
}

func (a *Adaptation) moveClusters(ctx context.Context, h *graph.Hypergraph, previous []int32, objects []int64, maxAway int64) []int32 {
	homes := a.homesOf(previous, objects)
	homes.MaxAway = maxAway
	groups := slices.Clone(homes.Groups)
	if clusters, n := a.nets.cluster(ctx, h, previous); clusters != nil {
		coarse := a.moveClusters(ctx, h.Contract(clusters, n), graph.Lift(previous, clusters, n), graph.SumBy(objects, clusters, n), maxAway)
		groups = graph.Project(coarse, clusters)
	}
	s := a.search(h, groups, homes)
	s.Place()
	s.Rebalance()
	s.Anchor(homes, 1)
	anneal(ctx, s)
	return groups
}
