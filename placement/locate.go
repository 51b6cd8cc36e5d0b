package placement

import (
	"math/bits"

	"github.com/zeebo/xxh3"

	"github.com/hashloom/hashloom/internal/view"
	"github.com/hashloom/hashloom/placement/internal/engine"
	"github.com/hashloom/hashloom/placement/internal/keyhash"
)

// A Locator finds the node that owns a key. Code that routes should take one,
// so that it works with any source of placement.
type Locator interface {
	// Locate never returns nil. The caller must not modify the node.
	Locate(key string) *Node
}

// Locate returns the node that owns key. The node is the table's own and must
// not be modified; [Table.Node] gives a copy.
func (t *Table) Locate(key string) *Node { return &t.nodes[t.Index(key)] }

// LocateBytes is [Table.Locate] for a key held as bytes.
func (t *Table) LocateBytes(key []byte) *Node { return &t.nodes[t.Index(view.String(key))] }

// Index returns the place in the list of the node that owns key, for callers
// that keep a slice of connections or counters beside the table.
func (t *Table) Index(key string) int {
	var hash uint64
	switch {
	case t.hash.Func != keyhash.XXH3:
		if t.keyed != nil {
			return int(t.keyed.OwnerOfKey(key))
		}
		hash = t.hash.Sum(key)
	case keyhash.IsMedium(key):
		hash = keyhash.Finish(key, keyhash.Head(key)+keyhash.Tail(key))
	default:
		hash = xxh3.HashString(key)
	}
	if cell := t.cell(hash); cell < uint64(len(t.cells)) {
		return int(t.cells[cell])
	}
	return int(t.engine.Owner(hash))
}

// IndexBytes is [Table.Index] for a key held as bytes.
func (t *Table) IndexBytes(key []byte) int { return t.Index(view.String(key)) }

// cell is out of range if the table has no cells, so that one test serves as
// both the choice of path and the bounds check.
func (t *Table) cell(hash uint64) uint64 {
	cell, _ := bits.Mul64(hash, uint64(len(t.cells)))
	return cell
}

const batchGroup = 64

// LocateBatch sets owners[i] to the node that owns keys[i]. It beats a loop where
// the keys lie scattered outside the CPU's cache. It panics if owners is shorter
// than keys.
func (t *Table) LocateBatch(keys []string, owners []*Node) {
	owners = owners[:len(keys):len(owners)]
	if t.cells == nil {
		for i, key := range keys {
			owners[i] = t.Locate(key)
		}
		return
	}
	// Hashing a group before any of its reads lets the cache misses overlap.
	var cells [batchGroup]uint64
	for len(keys) > 0 {
		n := min(len(keys), batchGroup)
		for i, key := range keys[:n] {
			if keyhash.IsMedium(key) {
				cells[i] = t.cell(keyhash.Finish(key, keyhash.Head(key)+keyhash.Tail(key)))
			} else {
				cells[i] = t.cell(xxh3.HashString(key))
			}
		}
		for i, cell := range cells[:n] {
			owners[i] = &t.nodes[t.cells[cell]]
		}
		keys, owners = keys[n:], owners[n:]
	}
}

// Hash returns the number that the algorithm derives from key, which is what
// ring points and a [Plan]'s hash ranges are compared with.
func (t *Table) Hash(key string) uint64 { return t.hash.Sum(key) }

// Slot returns the slot that key falls in, or false if the table has no slots.
func (t *Table) Slot(key string) (int, bool) {
	slotted, ok := t.engine.(engine.Slotted)
	if !ok {
		return 0, false
	}
	return slotted.Slot(t.Hash(key)), true
}
