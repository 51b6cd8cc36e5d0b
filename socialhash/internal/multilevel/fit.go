package multilevel

import (
	"cmp"
	"slices"

	"github.com/hashloom/hashloom/socialhash/internal/graph"
	"github.com/hashloom/hashloom/socialhash/internal/pack"
	"github.com/hashloom/hashloom/socialhash/internal/search"
)

// Fit changes groups so that none is over the limit, and none is empty while another
// can spare a vertex. It reports false if it finds no way to pack the weights.
func Fit(network graph.Network, groups []int32, bounds *search.Bounds) bool {
	rows, weights := network.Vertices()
	if slices.Max(bounds.Loads(weights, groups)) > bounds.Limit {
		problem := pack.Problem{Dimensions: 1, Preferred: groups}
		for _, w := range weights {
			problem.Sizes = append(problem.Sizes, float64(w))
		}
		for _, reserved := range bounds.Reserved {
			problem.Room = append(problem.Room, float64(bounds.Limit-reserved))
		}
		if copy(groups, problem.Solve()) == 0 {
			return false
		}
	}
	members := slices.Clone(bounds.Reserved) // of which only being above 0 matters
	for _, g := range groups {
		members[g]++
	}
	empty := slices.Index(members, 0)
	if empty < 0 {
		return true
	}
	loosest := graph.Identity(len(groups))
	slices.SortStableFunc(loosest, func(a, b int32) int { return cmp.Compare(rows.Size(a), rows.Size(b)) })
	for _, v := range loosest {
		for empty < len(members) && members[empty] > 0 {
			empty++
		}
		if empty < len(members) && members[groups[v]] > 1 {
			members[groups[v]]--
			groups[v], members[empty] = int32(empty), 1
		}
	}
	return true
}
