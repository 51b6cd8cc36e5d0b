package graph

import (
	"slices"
	"sync/atomic"

	"github.com/hashloom/hashloom/internal/memory"
	"github.com/hashloom/hashloom/internal/parallel"
)

// A Network is a graph or hypergraph, seen as ties between pairs of vertices.
type Network interface {
	// Ties adds the ties of v to the labels of the vertices at their other ends.
	Ties(v int32, labels []int32, t *Tally)
	// Vertices returns the edges or nets of each vertex, and its weight.
	Vertices() (*Rows, []int64)
}

// A Graph lists each edge at both its ends, once, and has no loops.
type Graph struct {
	Rows
	EdgeWeights []int32 // beside Items; nil if all are 1
	Weights     []int64
}

// Vertices implements [Network].
func (g *Graph) Vertices() (*Rows, []int64) { return &g.Rows, g.Weights }

// Ties implements [Network].
func (g *Graph) Ties(v int32, labels []int32, t *Tally) {
	start, end := g.Starts[v], g.Starts[v+1]
	if g.EdgeWeights == nil {
		t.AddEach(g.Items[start:end], labels, 1)
	} else {
		t.addWeighted(g.Items[start:end], labels, g.EdgeWeights[start:end])
	}
}

// EdgeWeight returns the weight of the edge at a place in Items.
func (g *Graph) EdgeWeight(place int32) int64 {
	if g.EdgeWeights == nil {
		return 1
	}
	return int64(g.EdgeWeights[place])
}

// TotalTies returns twice the weight of the edges.
func (g *Graph) TotalTies() int64 { return max(int64(len(g.Items)), Sum(g.EdgeWeights)) }

// FromEdges returns the graph of n vertices whose edges join ends[2i] and
// ends[2i+1]. It drops loops, and of repeated edges keeps the heaviest. Weights may be nil.
func FromEdges(n int, ends, weights []int32) *Graph {
	rows, next := sized(ends, 1, n)
	g := &Graph{Rows: rows}
	if weights != nil {
		g.EdgeWeights = make([]int32, len(ends))
	}
	for i, v := range ends {
		g.Items[next[v]] = ends[i^1]
		if weights != nil {
			g.EdgeWeights[next[v]] = weights[i/2]
		}
		next[v]++
	}
	g.tidy()
	return g
}

// FromRows is [FromEdges] for lists of neighbours, whose memory it takes over.
func FromRows(rows Rows, weights []int32) *Graph {
	g := &Graph{Rows: rows, EdgeWeights: weights}
	if g.tidy(); g.isSymmetric() {
		return g
	}
	ends := make([]int32, 0, 2*len(g.Items))
	for v := range int32(g.Len()) {
		for _, u := range g.Row(v) {
			ends = append(ends, v, u)
		}
	}
	return FromEdges(g.Len(), ends, g.EdgeWeights)
}

const rowsAtOnce = 4096

// isSymmetric compares a checksum of the edges with one of their reverses.
func (g *Graph) isSymmetric() bool {
	var difference atomic.Uint64
	parallel.Ranges(parallel.Workers(), g.Len(), rowsAtOnce, func(_, start, end int) {
		var sum uint64
		for v := int32(start); v < int32(end); v++ {
			for i := g.Starts[v]; i < g.Starts[v+1]; i++ {
				u := g.Items[i]
				sum += (Mix(uint64(u)<<32|uint64(v)) - Mix(uint64(v)<<32|uint64(u))) * uint64(2*g.EdgeWeight(i)+1)
			}
		}
		difference.Add(sum)
	})
	return difference.Load() == 0
}

// tidy sorts the rows, and drops loops and repeats.
func (g *Graph) tidy() {
	var untidy atomic.Bool
	parallel.Ranges(parallel.Workers(), g.Len(), rowsAtOnce, func(_, start, end int) {
		var packed []int64
		for v := int32(start); v < int32(end); v++ {
			if !isTidy(g.Row(v), v) {
				if packed = g.sortRow(v, packed[:0]); !isTidy(g.Row(v), v) && !untidy.Load() {
					untidy.Store(true)
				}
			}
		}
	})
	if !untidy.Load() {
		return
	}
	var start, kept int32
	for v := range int32(g.Len()) {
		end := g.Starts[v+1]
		for i := start; i < end; i++ {
			if u := g.Items[i]; u != v && (i+1 == end || g.Items[i+1] != u) {
				if g.Items[kept] = u; g.EdgeWeights != nil {
					g.EdgeWeights[kept] = g.EdgeWeights[i]
				}
				kept++
			}
		}
		start, g.Starts[v+1] = end, kept
	}
	if g.Items = g.Items[:kept]; g.EdgeWeights != nil {
		g.EdgeWeights = g.EdgeWeights[:kept]
	}
}

func isTidy(row []int32, v int32) bool {
	last := int32(-1)
	for _, u := range row {
		if u <= last || u == v {
			return false
		}
		last = u
	}
	return true
}

func (g *Graph) sortRow(v int32, packed []int64) []int64 {
	row := g.Row(v)
	if g.EdgeWeights == nil {
		slices.Sort(row)
		return packed
	}
	weights := g.EdgeWeights[g.Starts[v]:]
	for i, u := range row {
		packed = append(packed, int64(u)<<32|int64(weights[i]))
	}
	slices.Sort(packed)
	for i, edge := range packed {
		row[i], weights[i] = int32(edge>>32), int32(edge)
	}
	return packed
}

// Quotient returns the graph that has a vertex for each of n labels, and the sums
// of the ties between them as edges.
func Quotient(network Network, labels []int32, n int) *Graph {
	rows, weights := network.Vertices()
	members := Members(labels, n)
	q := &Graph{Rows: Rows{Starts: make([]int32, n+1)}, Weights: SumBy(weights, labels, n)}

	// Pieces are filled in scratch memory and then kept at their exact size.
	type piece struct{ ends, weights []int32 }
	grain := n/(1+len(rows.Items)>>16) + 1
	pieces, scratch, tallies := make([]piece, n/grain+1), make([]piece, parallel.Workers()), NewTallies(n)
	parallel.Ranges(min(len(scratch), len(tallies.byWorker)), n, grain, func(worker, start, end int) {
		t, ends, sums := tallies.Of(worker), scratch[worker].ends[:0], scratch[worker].weights[:0]
		for c := int32(start); c < int32(end); c++ {
			for _, v := range members.Row(c) {
				network.Ties(v, labels, t)
			}
			before := len(ends)
			for _, other := range t.Labels() {
				if other != c {
					ends, sums = append(ends, other), append(sums, saturated(t.Sums[other]))
				}
			}
			t.Clear()
			q.Starts[c+1] = int32(len(ends) - before)
		}
		scratch[worker], pieces[start/grain] = piece{ends, sums}, piece{slices.Clone(ends), slices.Clone(sums)}
	})
	for c := range n {
		q.Starts[c+1] += q.Starts[c]
	}
	if n <= grain {
		q.Items, q.EdgeWeights = pieces[0].ends, pieces[0].weights
		return q
	}
	q.Items, q.EdgeWeights = memory.Make[int32](int(q.Starts[n])), memory.Make[int32](int(q.Starts[n]))
	parallel.Ranges(len(scratch), n, grain, func(_, start, _ int) {
		copy(q.Items[q.Starts[start]:], pieces[start/grain].ends)
		copy(q.EdgeWeights[q.Starts[start]:], pieces[start/grain].weights)
	})
	return q
}

// Induce returns the subgraph of the vertices that have a label, and which they are.
func (g *Graph) Induce(labels []int32, label int32) (sub *Graph, vertices []int32) {
	numbers, room := make([]int32, g.Len()), 1
	for v, l := range labels {
		if numbers[v] = -1; l == label {
			numbers[v], vertices = int32(len(vertices)), append(vertices, int32(v))
			room += g.Size(int32(v))
		}
	}
	starts, weights := make([]int32, len(vertices)+1), make([]int64, len(vertices))
	ends, edgeWeights, kept := make([]int32, room), make([]int32, room), int32(0)
	for i, v := range vertices {
		for place := g.Starts[v]; place < g.Starts[v+1]; place++ {
			u := numbers[g.Items[place]]
			ends[kept], edgeWeights[kept] = u, int32(g.EdgeWeight(place))
			kept += 1 + u>>31
		}
		starts[i+1], weights[i] = kept, g.Weights[v]
	}
	return &Graph{Rows{starts, ends[:kept]}, edgeWeights[:kept], weights}, vertices
}
