package placement

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hashloom/hashloom/internal/view"
	"github.com/hashloom/hashloom/placement/internal/engine"
)

// Replicas appends to dst the n distinct nodes that should hold key, in order
// of preference, and returns the result. If fewer than n nodes take keys, it
// appends them all. The nodes must not be modified.
//
// The list starts with the owner, and is the start of every longer list. No zone
// appears a second time before every zone has appeared once, nor a third time
// before every zone that can has appeared twice, and so on.
func (t *Table) Replicas(dst []*Node, key string, n int) []*Node {
	r := t.replicator()
	n = max(0, min(n, t.activeNodes))
	if r.memo != nil && n <= memoDepth {
		for ids := r.remembered(t.Hash(key)); n > 0; n, ids = n-1, ids>>16 {
			dst = append(dst, &t.nodes[engine.ID(ids)])
		}
		return dst
	}
	w := workspaces.Get().(*workspace)
	for _, id := range t.replicaIDs(w, key, n) {
		dst = append(dst, &t.nodes[id])
	}
	workspaces.Put(w)
	return dst
}

// replicaIDs returns the first n replicas, in w's memory. There must be that many.
func (t *Table) replicaIDs(w *workspace, key string, n int) []engine.ID {
	if n <= 1 {
		w.chosen = append(w.chosen[:0], engine.ID(t.Index(key)))
		return w.chosen[:n]
	}
	if t.keyed != nil {
		w.scratch.Key = append(w.scratch.Key[:0], key...)
	}
	return t.replicasOfHash(w, t.Hash(key), n)
}

func (t *Table) replicasOfHash(w *workspace, hash uint64, n int) []engine.ID {
	if n == 1 {
		w.chosen = append(w.chosen[:0], t.engine.Owner(hash))
		return w.chosen
	}
	return t.replicator().choose(w, hash, n)
}

// prepareBulk devotes w to finding n replicas of a great many keys.
func (t *Table) prepareBulk(w *workspace, n int) {
	if slots, ok := t.engine.(*engine.Slots); ok {
		slots.Shortlist(&w.scratch, t.replicator().firstDepth(n))
	}
}

// ReplicasBytes is [Table.Replicas] for a key held as bytes.
func (t *Table) ReplicasBytes(dst []*Node, key []byte, n int) []*Node {
	return t.Replicas(dst, view.String(key), n)
}

// A replicator turns an engine's order of preference into replica lists.
//
// Lists are dealt in rounds: a zone's favourite node is in round 0, its second
// in round 1, and so on. Within a round the order of preference holds.
type replicator struct {
	engine     engine.Engine
	members    int
	zones      int
	zoneOf     []uint16 // by node
	roundStart []int    // the number of nodes in all earlier rounds

	// Ranking the nodes for a slot takes time with each node, so the head of
	// each slot's list is kept once it has been asked for.
	slotted engine.Slotted
	memo    []atomic.Uint64
}

const (
	memoDepth = 4 // IDs in a uint64
	// minMemoNodes spares small tables the memory; they rank quickly.
	minMemoNodes = 8
)

type workspace struct {
	scratch         engine.Scratch
	chosen          []engine.ID
	inZone, inRound []int
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func (t *Table) newReplicator() *replicator {
	r := &replicator{engine: t.engine, members: t.activeNodes, zoneOf: make([]uint16, len(t.nodes))}
	numbers := map[string]int{}
	var zoneSizes []int
	r.roundStart = make([]int, t.activeNodes+1)
	for id, n := range t.nodes {
		if n.Drained {
			continue
		}
		zone, known := numbers[n.Zone]
		if !known {
			zone, zoneSizes = len(zoneSizes), append(zoneSizes, 0)
			numbers[n.Zone] = zone
		}
		r.zoneOf[id] = uint16(zone)
		zoneSizes[zone]++
		r.roundStart[zoneSizes[zone]]++
	}
	r.zones, r.roundStart = len(zoneSizes), slices.Clone(r.roundStart[:slices.Max(zoneSizes)+1])
	for round := 1; round < len(r.roundStart); round++ {
		r.roundStart[round] += r.roundStart[round-1]
	}

	if slotted, ok := t.engine.(engine.Slotted); ok && t.activeNodes >= minMemoNodes {
		r.slotted, r.memo = slotted, make([]atomic.Uint64, slotted.SlotCount())
	}
	return r
}

// remembered returns the first memoDepth replicas, 16 bits each from the lowest.
func (r *replicator) remembered(hash uint64) uint64 {
	cell := &r.memo[r.slotted.Slot(hash)]
	ids := cell.Load()
	if ids == 0 { // distinct IDs cannot all be zero
		w := workspaces.Get().(*workspace)
		for i, id := range r.choose(w, hash, memoDepth) {
			ids |= uint64(id) << (16 * i)
		}
		workspaces.Put(w)
		cell.Store(ids)
	}
	return ids
}

func (r *replicator) choose(w *workspace, hash uint64, n int) []engine.ID {
	if r.zones == 1 {
		return r.engine.Prefer(&w.scratch, hash, n)[:n]
	}
	for depth := r.firstDepth(n); ; depth *= 2 {
		if r.deal(w, r.engine.Prefer(&w.scratch, hash, min(depth, r.members)), n) {
			return w.chosen
		}
	}
}

// firstDepth is how much of an order of preference is mostly enough for n replicas.
func (r *replicator) firstDepth(n int) int { return n * min(r.zones, 2) }

// deal fills w.chosen from the start of an order of preference, and reports
// whether that was long enough.
func (r *replicator) deal(w *workspace, order []engine.ID, n int) bool {
	w.chosen = slices.Grow(w.chosen[:0], n)[:n]
	w.inRound = append(w.inRound[:0], r.roundStart[:min(n, len(r.roundStart))]...)
	w.inZone = slices.Grow(w.inZone[:0], r.zones)[:r.zones]
	for _, id := range order {
		w.inZone[r.zoneOf[id]] = 0
	}
	missing := n
	for _, id := range order {
		round := w.inZone[r.zoneOf[id]]
		w.inZone[r.zoneOf[id]]++
		if round < len(w.inRound) && w.inRound[round] < n {
			w.chosen[w.inRound[round]] = id
			w.inRound[round]++
			missing--
		}
	}
	return missing == 0
}
