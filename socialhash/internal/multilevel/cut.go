// Package multilevel partitions graphs and hypergraphs: it gathers vertices into
// ever larger clusters, partitions the clusters, and improves the result at each
// level on the way back.
//
// Its results are nearly always within the limit; [Fit] makes sure. A cancelled
// context makes it skip work, and the caller must then drop the result.
package multilevel

import (
	"context"
	"math/bits"
	"slices"

	"github.com/hashloom/hashloom/internal/parallel"
	"github.com/hashloom/hashloom/socialhash/internal/graph"
	"github.com/hashloom/hashloom/socialhash/internal/search"
)

const (
	clustersPerGroup = 10  // at least, on the coarsest level
	maxGrowth        = 500 // of the mean weight, from one level to the next
)

// shrank reports whether a level of n clusters is worth making.
func shrank(n, vertices int) bool { return n*10 < vertices*9 }

// clustering keeps clusters to a fraction of the total weight, and a multiple of the mean.
func clustering(weights []int64, fraction int, growth int64, seed uint64) graph.Clustering {
	total := graph.Sum(weights)
	mean := total/int64(len(weights)) + 1
	return graph.Clustering{MaxWeight: max(2, min(total/int64(fraction), growth*mean)), Seed: seed}
}

// Cut returns groups that cut few edges of g.
func Cut(ctx context.Context, g *graph.Graph, bounds *search.Bounds, seed uint64) []int32 {
	return cutLevel(ctx, g, bounds, seed, len(g.Items))
}

func cutLevel(ctx context.Context, g *graph.Graph, bounds *search.Bounds, seed uint64, finestPins int) []int32 {
	k := bounds.Groups()
	if g.Len() > max(clustersPerGroup*k, 200) && ctx.Err() == nil {
		config := clustering(g.Weights, clustersPerGroup*max(k, 8), maxGrowth, seed)
		if clusters, n := config.Cluster(g); shrank(n, g.Len()) {
			groups := graph.Project(cutLevel(ctx, graph.Quotient(g, clusters, n), bounds, graph.Mix(seed+1), finestPins), clusters)
			refine(ctx, g, groups, bounds)
			return groups
		}
	}
	return firstPartition(ctx, g, bounds, seed, finestPins)
}

// firstPartition keeps the best of as many tries as the size of the whole input affords.
func firstPartition(ctx context.Context, g *graph.Graph, bounds *search.Bounds, seed uint64, finestPins int) []int32 {
	type try struct {
		groups []int32
		search.Quality
	}
	work := (len(g.Items) + 30*g.Len()) * bits.Len(uint(bounds.Groups()-1))
	tries := make([]try, min(max(1, (finestPins+400_000)/work), 10))
	parallel.Ranges(parallel.Workers(), len(tries), 1, func(_, i, _ int) {
		groups, own := make([]int32, g.Len()), search.NewBounds(bounds.Groups(), bounds.Limit)
		splitter{ctx, bounds.Limit, groups}.split(g, graph.Identity(g.Len()), 0, bounds.Groups(), graph.Mix(seed+uint64(i)))
		cut := refine(ctx, g, groups, own).Cut()
		// The finer levels can work off a little overweight.
		tries[i] = try{groups, search.Quality{Overweight: max(0, slices.Max(own.Loads(g.Weights, groups))-bounds.Limit-bounds.Limit/30), Cut: cut}}
	})
	best := tries[0]
	for _, t := range tries {
		if t.Beats(best.Quality) {
			best = t
		}
	}
	return best.groups
}

func refine(ctx context.Context, g *graph.Graph, groups []int32, bounds *search.Bounds) *search.EdgeSearch {
	s := search.ForEdges(g, groups, bounds)
	const trades, climbs = 4, 3
	stiffness := 0.5
	for range trades {
		if ctx.Err() != nil || s.Trade(stiffness) == 0 {
			break
		}
		stiffness *= 1.5
	}
	s.Rebalance()
	s.Improve()
	for range climbs {
		if ctx.Err() != nil || s.Climb(min(300, 10+g.Len()/50)) == 0 {
			break
		}
	}
	return s
}
