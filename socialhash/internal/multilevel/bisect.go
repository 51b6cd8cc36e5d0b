package multilevel

import (
	"context"
	"math/bits"
	"slices"

	"github.com/hashloom/hashloom/internal/parallel"
	"github.com/hashloom/hashloom/socialhash/internal/graph"
	"github.com/hashloom/hashloom/socialhash/internal/search"
)

// A splitter makes the first partition, by recursive bisection. So groups with near
// numbers are related.
type splitter struct {
	ctx    context.Context
	limit  int64
	groups []int32
}

// split shares out the vertices of g, which have these names, among k groups from first on.
func (s splitter) split(g *graph.Graph, names []int32, first, k int, seed uint64) {
	if k == 1 || g.Len() <= 1 || s.ctx.Err() != nil {
		for _, v := range names {
			s.groups[v] = int32(first)
		}
		return
	}
	shares := [2]int{k / 2, k - k/2}
	limits := s.limits(graph.Sum(g.Weights), shares)
	sides := bisect(g, limits, seed).Sides
	parallel.Ranges(parallel.Workers(), 2, 1, func(_, side, _ int) {
		half, vertices := g.Induce(sides, int32(side))
		s.split(half, graph.Project(names, vertices), first+side*shares[0], shares[side], graph.Mix(seed^uint64(side+1)<<32))
	})
}

// limits gives each bisection that is still to come an equal part of the slack.
func (s splitter) limits(total int64, shares [2]int) (limits [2]int64) {
	k := shares[0] + shares[1]
	mean := float64(total) / float64(k)
	allowed := mean + max(0, float64(s.limit)-mean)/float64(bits.Len(uint(k-1)))
	for side, share := range shares {
		limits[side] = max(int64(allowed*float64(share)), int64(mean*float64(share))+1)
		if share == 1 {
			limits[side] = max(s.limit, int64(mean))
		}
	}
	return limits
}

func bisect(g *graph.Graph, limits [2]int64, seed uint64) *search.TwoWay {
	const coarseEnough, tries = 100, 4
	if g.Len() > coarseEnough {
		// The best size of cluster is that of the communities, so the seed picks among three.
		if clusters, n := clustering(g.Weights, 6<<(seed%3), maxGrowth, seed).Cluster(g); shrank(n, g.Len()) {
			coarse := bisect(graph.Quotient(g, clusters, n), limits, graph.Mix(seed+1))
			b := search.NewTwoWay(g, graph.Project(coarse.Sides, clusters), limits)
			b.Refine()
			return b
		}
	}
	b := search.NewTwoWay(g, make([]int32, g.Len()), limits)
	var sides []int32
	var best search.Quality
	for try := range uint64(tries) {
		b.Grow(int32(graph.Mix(seed+try)%uint64(g.Len())), int32(try%2))
		if b.Refine(); sides == nil || b.Quality().Beats(best) {
			sides, best = slices.Clone(b.Sides), b.Quality()
		}
	}
	return search.NewTwoWay(g, sides, limits)
}
