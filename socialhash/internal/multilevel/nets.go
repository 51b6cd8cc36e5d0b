package multilevel

import (
	"context"

	"github.com/hashloom/hashloom/socialhash/internal/graph"
	"github.com/hashloom/hashloom/socialhash/internal/search"
)

// Nets partitions hypergraphs.
type Nets struct {
	Bounds *search.Bounds
	Cut    bool // whether to count the nets that are cut, and not the groups that they touch
	Seed   uint64
}

// Partition returns groups for the vertices of h.
func (p Nets) Partition(ctx context.Context, h *graph.Hypergraph) []int32 {
	return p.level(ctx, h, len(h.Nets.Items))
}

func (p Nets) level(ctx context.Context, h *graph.Hypergraph, finestPins int) []int32 {
	var groups []int32
	if clusters, n := p.cluster(ctx, h, nil); clusters != nil {
		groups = graph.Project(p.level(ctx, h.Contract(clusters, n), finestPins), clusters)
	} else {
		ties := graph.Quotient(h, graph.Identity(len(h.Weights)), len(h.Weights))
		groups = cutLevel(ctx, ties, search.NewBounds(p.Bounds.Groups(), p.Bounds.Limit), p.Seed, 4*finestPins)
	}
	anneal(ctx, search.ForNets(h, groups, p.Bounds, p.Cut))
	return groups
}

// cluster returns nil if h is coarse enough. Clusters grow slowly from level to level,
// since ties only approximate nets.
func (p Nets) cluster(ctx context.Context, h *graph.Hypergraph, within []int32) (clusters []int32, n int) {
	const perGroup, growth = 100, 8
	k, vertices := p.Bounds.Groups(), len(h.Weights)
	if vertices <= max(perGroup*k, 1000) || ctx.Err() != nil {
		return nil, 0
	}
	config := clustering(h.Weights, perGroup*k, growth, graph.Mix(p.Seed+uint64(vertices)))
	config.Within = within
	if clusters, n = config.Cluster(h); !shrank(n, vertices) {
		return nil, 0
	}
	return clusters, n
}

// anneal goes from a blurred objective and a soft limit to the real ones.
func anneal(ctx context.Context, s *search.NetSearch) {
	const rounds = 3
	chances, stiffness := []float64{0.3, 0.5, 0.7, 0.9}, 0.4
	if s.Pins() > 4<<20 { // beyond the cache a round costs several times as much for each pin
		chances, stiffness = []float64{0.6}, 1
	}
	for _, chance := range chances {
		s.Focus(chance)
		for range rounds {
			if ctx.Err() != nil {
				return
			}
			s.Trade(stiffness)
			s.Relax(1)
		}
		stiffness *= 1.5
	}
	s.Focus(0.97)
	s.Trade(stiffness)
	s.Rebalance()
	s.Relax(1)
	s.Improve()
}

// Neighborhoods returns groups in which the vertices of g have their neighbours in few groups.
func Neighborhoods(ctx context.Context, g *graph.Graph, bounds *search.Bounds, seed uint64) []int32 {
	groups := Cut(ctx, g, search.NewBounds(bounds.Groups(), bounds.Limit), seed)
	anneal(ctx, search.ForNets(g.Neighborhoods(), groups, bounds, false))
	return groups
}
