package placement

import (
	"iter"
	"unsafe"

	"github.com/hashloom/hashloom/placement/internal/engine"
)

// Config returns the table's configuration, with the defaults filled in.
func (t *Table) Config() Config { return t.config }

// Len returns the number of nodes, drained ones included.
func (t *Table) Len() int { return len(t.nodes) }

// Node returns a copy of the named node.
func (t *Table) Node(name string) (Node, bool) {
	i, found := t.indexOf(name)
	if !found {
		return Node{}, false
	}
	return t.nodes[i].normalized(), true
}

// Nodes yields copies of the nodes in list order, drained ones included.
func (t *Table) Nodes() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for _, n := range t.nodes {
			if !yield(n.normalized()) {
				return
			}
		}
	}
}

// Shares yields copies of the nodes in list order, each with the fraction of
// all possible keys that it owns. Where the algorithm has no table to measure,
// as with [Rendezvous] and [Jump], that is the node's share of the weight.
func (t *Table) Shares() iter.Seq2[Node, float64] {
	return func(yield func(Node, float64) bool) {
		for i, share := range t.shares() {
			if !yield(t.nodes[i].normalized(), share) {
				return
			}
		}
	}
}

func (t *Table) measureShares() []float64 {
	shares := make([]float64, len(t.nodes))
	space, ok := commonSpace(t, t)
	if !ok {
		for i := range t.nodes {
			shares[i] = float64(t.nodes[i].activeWeight()) / float64(t.totalWeight)
		}
		return shares
	}
	for p := range space.pieces() {
		shares[t.engine.Owner(p.first)] += p.size()
	}
	for i := range shares {
		shares[i] /= space.size()
	}
	return shares
}

// Slots yields each slot, in order, with its owner. It yields nothing for an
// algorithm without slots. A Maglev table's cells count as slots, and so do the
// remainders of [Modulo].
func (t *Table) Slots() iter.Seq2[int, Node] {
	return func(yield func(int, Node) bool) {
		slotted, ok := t.engine.(engine.Slotted)
		if !ok {
			return
		}
		for slot := range slotted.SlotCount() {
			if !yield(slot, t.nodes[slotted.SlotOwner(slot)].normalized()) {
				return
			}
		}
	}
}

// Points yields the points of a ring in ascending order, each with its node. A
// key belongs to the first point at or after its [Table.Hash]. It yields nothing
// for other algorithms.
func (t *Table) Points() iter.Seq2[uint64, Node] {
	return func(yield func(uint64, Node) bool) {
		ring, ok := t.engine.(*engine.Ring)
		if !ok {
			return
		}
		for p := range ring.Points() {
			if !yield(p.Hash, t.nodes[p.Owner].normalized()) {
				return
			}
		}
	}
}

// Size returns about how many bytes the table holds for lookups, leaving out
// the text of its nodes.
func (t *Table) Size() int {
	return t.engine.Size() + len(t.nodes)*int(unsafe.Sizeof(Node{})+unsafe.Sizeof(engine.ID(0)))
}
