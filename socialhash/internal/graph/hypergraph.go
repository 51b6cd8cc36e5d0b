package graph

import (
	"slices"

	"github.com/hashloom/hashloom/hashtable"
	"github.com/hashloom/hashloom/internal/memory"
)

// A Hypergraph has nets, each a set of vertices, its pins.
type Hypergraph struct {
	Pins       Rows    // by net, in order
	Nets       Rows    // by vertex
	NetWeights []int32 // at least 1
	Weights    []int64
	tieScale   int64
}

func newHypergraph(pins, nets Rows, netWeights []int32, weights []int64) *Hypergraph {
	h := &Hypergraph{Pins: pins, Nets: nets, NetWeights: netWeights, Weights: weights}
	h.tieScale = min(max(1, 1<<32/(h.TotalPins()+1)), 840) // which most small sizes divide
	return h
}

// TotalPins returns the sum over nets of weight times size.
func (h *Hypergraph) TotalPins() (total int64) {
	for net, w := range h.NetWeights {
		total += int64(w) * int64(h.Pins.Size(int32(net)))
	}
	return total
}

// Vertices implements [Network].
func (h *Hypergraph) Vertices() (*Rows, []int64) { return &h.Nets, h.Weights }

// reach is how many pins on each side of its own a vertex is tied to in a large
// net. Tying it to all would take quadratic time.
const reach = 8

// Ties implements [Network]. A net shares its weight among the other pins.
func (h *Hypergraph) Ties(v int32, labels []int32, t *Tally) {
	for _, net := range h.Nets.Row(v) {
		pins := h.Pins.Row(net)
		if len(pins) < 2 {
			continue
		}
		tie := max(1, h.tieScale*int64(h.NetWeights[net])/int64(len(pins)-1))
		at, _ := slices.BinarySearch(pins, v)
		start, end := 0, len(pins)
		if len(pins) > 2*reach {
			start, end = max(0, at-reach), min(end, at+1+reach)
		}
		t.AddEach(pins[start:at], labels, tie)
		t.AddEach(pins[at+1:end], labels, tie)
	}
}

// FromNets returns the hypergraph that has a vertex for each of n labels. It drops
// nets that are left with one pin, and merges those that have the same.
func FromNets(pins *Rows, netWeights []int32, weights []int64, labels []int32, n int) *Hypergraph {
	kept := Rows{Starts: []int32{0}, Items: make([]int32, 0, len(pins.Items))}
	var keptWeights []int32
	t, byHash := NewTally(n), hashtable.NewMap[uint64, int32](pins.Len())
	for net := range int32(pins.Len()) {
		t.Clear()
		if t.AddEach(pins.Row(net), labels, 1); len(t.Labels()) < 2 {
			continue
		}
		var hash uint64
		for _, label := range t.Labels() {
			hash += Mix(uint64(label) + 1)
		}
		if twin, ok := byHash.Get(hash); ok { // a collision would only mislead the search
			keptWeights[twin] = saturated(int64(keptWeights[twin]) + int64(netWeights[net]))
			continue
		}
		byHash.Put(hash, int32(len(keptWeights)))
		kept.Items, keptWeights = append(kept.Items, t.Labels()...), append(keptWeights, netWeights[net])
		kept.EndRow()
	}
	nets := kept.Transpose(n)
	return newHypergraph(nets.Transpose(kept.Len()), nets, keptWeights, SumBy(weights, labels, n))
}

// Contract is [FromNets] for the nets of h.
func (h *Hypergraph) Contract(labels []int32, n int) *Hypergraph {
	return FromNets(&h.Pins, h.NetWeights, h.Weights, labels, n)
}

// Neighborhoods returns the hypergraph with a net for each vertex, of itself and
// its neighbours. The rows of g must be in order.
func (g *Graph) Neighborhoods() *Hypergraph {
	rows := Rows{Starts: make([]int32, 1, g.Len()+1), Items: memory.Make[int32](len(g.Items) + g.Len())[:0]}
	for v := range int32(g.Len()) {
		row := g.Row(v)
		at, _ := slices.BinarySearch(row, v)
		rows.Items = append(append(append(rows.Items, row[:at]...), v), row[at:]...)
		rows.EndRow()
	}
	return newHypergraph(rows, rows, slices.Repeat([]int32{1}, g.Len()), g.Weights)
}

// Pairs returns the hypergraph with a net for each edge.
func (g *Graph) Pairs() *Hypergraph {
	pins := Rows{Starts: []int32{0}}
	var weights []int32
	for v := range int32(g.Len()) {
		for i := g.Starts[v]; i < g.Starts[v+1]; i++ {
			if u := g.Items[i]; v < u {
				pins.Items, weights = append(pins.Items, v, u), append(weights, int32(g.EdgeWeight(i)))
				pins.EndRow()
			}
		}
	}
	return newHypergraph(pins, pins.Transpose(g.Len()), weights, g.Weights)
}
