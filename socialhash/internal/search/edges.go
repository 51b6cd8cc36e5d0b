package search

import (
	"slices"

	"github.com/hashloom/hashloom/socialhash/internal/graph"
)

// An EdgeSearch lowers the weight of the edges that are cut.
type EdgeSearch struct {
	*Search
	g *graph.Graph
}

// ForEdges returns a search that changes groups so as to cut fewer edges.
func ForEdges(g *graph.Graph, groups []int32, bounds *Bounds) *EdgeSearch {
	e := &EdgeSearch{newSearch(g, groups, bounds, float64(g.TotalTies())), g}
	e.objective = e
	return e
}

func (e *EdgeSearch) rate(v int32, t *graph.Tally) { e.g.Ties(v, e.groups, t) }

// move keeps the neighbours' leads from being too high, so that a vertex need not be
// rated again until enough has changed round it.
func (e *EdgeSearch) move(v, from, to int32) {
	for i := e.g.Starts[v]; i < e.g.Starts[v+1]; i++ {
		u, times := e.g.Items[i], int64(-1)
		if e.groups[u] == from {
			times = -2
		}
		if e.groups[u] == to {
			times = 1
		}
		e.leads[u] += times * e.g.EdgeWeight(i)
	}
}

// Climb makes the best moves within the limit even when they lose, until that many in a
// row have brought nothing, and goes back to the best state seen. It returns the gain.
func (e *EdgeSearch) Climb(patience int) (best int64) {
	type step struct{ v, from int32 }
	var (
		steps []step
		total int64
		kept  int
	)
	queue, locked, t := newHeap(len(e.groups)), make([]bool, len(e.groups)), e.tallies.Of(0)
	for v, lead := range e.leads {
		if 2*lead <= int64(e.density*float64(e.weights[v])) {
			queue.set(int32(v), -lead)
		}
	}
	for visits := 0; !queue.empty() && len(steps) < kept+patience && visits < 4*(len(steps)+patience); visits++ {
		v := queue.pop()
		to, gain := e.bestMove(t, v, anyLoss)
		if to == graph.Stay || e.loads[e.groups[v]] == e.weights[v] {
			continue
		} else if !queue.empty() && gain < queue.top().key {
			queue.set(v, gain)
			continue
		}
		steps, locked[v] = append(steps, step{v, e.groups[v]}), true
		e.Search.move(v, to, gain)
		if total += gain; total >= best {
			best, kept = total, len(steps)
		}
		for _, u := range e.g.Row(v) {
			if !locked[u] && e.groups[u] != to {
				queue.set(u, -e.leads[u])
			}
		}
	}
	for _, undone := range slices.Backward(steps[kept:]) {
		e.Search.move(undone.v, undone.from, 0)
		e.leads[undone.v] = unknownLead
	}
	return best
}

// Cut returns the weight of the edges that are cut.
func (e *EdgeSearch) Cut() (cut int64) {
	for v, own := range e.groups {
		for i := e.g.Starts[v]; i < e.g.Starts[v+1]; i++ {
			if e.groups[e.g.Items[i]] != own {
				cut += e.g.EdgeWeight(i)
			}
		}
	}
	return cut / 2
}
