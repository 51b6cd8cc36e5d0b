package search

import (
	"github.com/hashloom/hashloom/socialhash/internal/graph"
)

// A TwoWay improves a bisection by the method of Fiduccia and Mattheyses: it
// makes the best moves even when they lose, and goes back to the best state seen.
type TwoWay struct {
	Sides []int32

	g      *graph.Graph
	limits [2]int64
	loads  [2]int64
	cut    int64
	gains  []int64
	ties   []int64 // by vertex, the weight of its edges
	locked []bool
	heaps  [2]heap
	moves  []int32
}

// A Quality compares bisections.
type Quality struct{ Overweight, Cut int64 }

// Beats reports whether q is less overweight or, failing that, cuts less.
func (q Quality) Beats(other Quality) bool {
	return q.Overweight < other.Overweight || q.Overweight == other.Overweight && q.Cut < other.Cut
}

// NewTwoWay starts from sides, which it goes on to change.
func NewTwoWay(g *graph.Graph, sides []int32, limits [2]int64) *TwoWay {
	n := g.Len()
	b := &TwoWay{Sides: sides, g: g, limits: limits, gains: make([]int64, n), ties: make([]int64, n),
		locked: make([]bool, n), heaps: [2]heap{newHeap(n), newHeap(n)}}
	for v, side := range sides {
		var all, across int64
		for i := g.Starts[v]; i < g.Starts[v+1]; i++ {
			w := g.EdgeWeight(i)
			all, across = all+w, across+w*int64(side^sides[g.Items[i]])
		}
		b.ties[v], b.gains[v] = all, 2*across-all
		b.loads[side] += g.Weights[v]
		b.cut += across * int64(side)
	}
	return b
}

// Quality returns that of the present state.
func (b *TwoWay) Quality() Quality {
	return Quality{max(0, b.loads[0]-b.limits[0]) + max(0, b.loads[1]-b.limits[1]), b.cut}
}

// Grow starts afresh, and grows one side from a vertex until the other is within its limit.
func (b *TwoWay) Grow(seed, side int32) {
	other := 1 - side
	b.loads[side], b.loads[other], b.cut = 0, b.loads[0]+b.loads[1], 0
	for v := range b.Sides {
		b.Sides[v], b.gains[v] = other, -b.ties[v]
	}
	for next := seed; b.loads[other] > b.limits[other]; {
		if b.heaps[other].empty() {
			for b.locked[next] {
				next = (next + 1) % int32(len(b.Sides))
			}
			b.heaps[other].set(next, 0)
		}
		b.take(other)
	}
	b.endPass(len(b.moves))
}

// Refine makes passes while they help.
func (b *TwoWay) Refine() {
	const passes = 4
	for range passes {
		if !b.pass() {
			return
		}
	}
}

func (b *TwoWay) pass() (improved bool) {
	best, kept := b.Quality(), 0
	for v, side := range b.Sides {
		if b.gains[v] > -b.ties[v] || b.ties[v] == 0 || best.Overweight > 0 {
			b.heaps[side].set(int32(v), b.gains[v])
		}
	}
	for patience := min(50, 8+len(b.Sides)/20); len(b.moves) < kept+patience; {
		side := b.nextSide()
		if b.heaps[side].empty() {
			break
		}
		if b.take(side); b.Quality().Beats(best) {
			best, kept = b.Quality(), len(b.moves)
		}
	}
	b.endPass(kept)
	return kept > 0
}

func (b *TwoWay) nextSide() int32 {
	switch {
	case b.loads[0] > b.limits[0]:
		return 0
	case b.loads[1] > b.limits[1] || b.heaps[0].empty():
		return 1
	case b.heaps[1].empty() || b.heaps[0].top().key > b.heaps[1].top().key:
		return 0
	}
	return 1
}

// take moves the best vertex of a side, and locks it.
func (b *TwoWay) take(side int32) {
	v := b.heaps[side].pop()
	b.locked[v], b.moves = true, append(b.moves, v)
	b.flip(v)
	for _, u := range b.g.Row(v) {
		if !b.locked[u] {
			b.heaps[b.Sides[u]].set(u, b.gains[u])
		}
	}
}

func (b *TwoWay) flip(v int32) {
	g, from := b.g, b.Sides[v]
	b.Sides[v] = 1 - from
	b.loads[from] -= g.Weights[v]
	b.loads[1-from] += g.Weights[v]
	b.cut -= b.gains[v]
	b.gains[v] = -b.gains[v]
	for i := g.Starts[v]; i < g.Starts[v+1]; i++ {
		u := g.Items[i]
		b.gains[u] += g.EdgeWeight(i) * int64(2-4*(b.Sides[u]^from))
	}
}

// endPass undoes all moves but the first few.
func (b *TwoWay) endPass(kept int) {
	for i, v := range b.moves {
		if b.locked[v] = false; i >= kept {
			b.flip(v)
		}
	}
	b.moves = b.moves[:0]
	b.heaps[0].clear()
	b.heaps[1].clear()
}
