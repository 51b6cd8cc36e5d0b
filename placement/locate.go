package placement

import (
	"math/bits"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/hashloom/hashloom/internal/prefetch"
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
	// With no cells this is out of range, so one test is both the choice of path and
	// the bounds check.
	if cell, _ := bits.Mul64(hash, uint64(len(t.cells))); cell < uint64(len(t.cells)) {
		return int(t.cells[cell])
	}
	return int(t.engine.Owner(hash))
}

// IndexBytes is [Table.Index] for a key held as bytes.
func (t *Table) IndexBytes(key []byte) int { return t.Index(view.String(key)) }

// batchGroup keys are asked for at once, so that their cache misses overlap.
const batchGroup = 32

// LocateBatch sets owners[i] to the node that owns keys[i]. It is the faster way
// for keys that are not in the CPU's cache. It panics if owners is shorter than keys.
func (t *Table) LocateBatch(keys []string, owners []*Node) {
	var addresses [batchGroup]unsafe.Pointer
	for start := 0; start < len(keys); start += batchGroup {
		group, ahead := keys[start:min(start+batchGroup, len(keys))], 0
		for _, key := range keys[start+len(group) : min(start+2*batchGroup, len(keys))] {
			if key != "" {
				addresses[ahead%batchGroup] = unsafe.Pointer(unsafe.StringData(key))
				ahead++
			}
		}
		prefetch.Lines(addresses[:ahead])
		for i, key := range group {
			owners[start+i] = t.Locate(key)
		}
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
