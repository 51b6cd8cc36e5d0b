// Package engine holds the structures that map a key's hash to a node.
//
// An engine knows nodes only as numbered members, trusts its caller to have
// validated them, and is immutable once built. docs/algorithms.md specifies
// every result, and none may change between releases.
package engine

import "math"

// ID numbers a node. Engines store IDs and never interpret them.
type ID = uint16

// nobody marks a cell that has no owner yet.
const nobody ID = math.MaxUint16

// MaxMembers is the number of distinct IDs.
const MaxMembers = int(nobody)

// A Member is a node that takes keys. Constructors take at least one, listed
// in the order that wins ties.
type Member struct {
	Name   string
	Weight uint32
	ID     ID
	Labels map[string]string
}

// A MemberError is a fault in one member.
type MemberError struct {
	ID  ID
	Err error
}

func (e *MemberError) Error() string { return e.Err.Error() }

// An Engine maps hashes to members.
type Engine interface {
	// Owner returns the member that owns hash.
	Owner(hash uint64) ID
	// Prefer returns the start of hash's order of preference, the owner first:
	// at least n members, where n is at most their number. The result lives in s.
	Prefer(s *Scratch, hash uint64, n int) []ID
	// Size returns the bytes that the engine holds.
	Size() int
}

// Ranged is an engine that cuts the hashes into runs with one preference each.
type Ranged interface {
	// RangeEnd returns the last hash of the run that holds hash.
	RangeEnd(hash uint64) uint64
}

// Slotted is an engine that sends a hash to one of a fixed number of slots.
// Unless it is also Ranged, the slot is the hash modulo that number.
type Slotted interface {
	SlotCount() int
	Slot(hash uint64) int
	SlotOwner(slot int) ID
}

// Scaled is an engine whose owner is Cells()[hash * len(Cells()) / 2^64].
type Scaled interface {
	Cells() []ID
}

// Scratch is working memory for Prefer. The zero value is ready to use.
type Scratch struct {
	Key       []byte // for Concatenated
	shortlist *shortlist
	order     []ID
	entrants  []entrant
	keys      []uint64
	marks     []byte
	likely    []uint16
	seen      [MaxMembers + 1]bool // all false between calls
}

// putFirst returns order with id at its head, and not again behind it.
func (s *Scratch) putFirst(id ID, order []ID) []ID {
	carried := id
	for i := range order {
		if carried, order[i] = order[i], carried; carried == id {
			return order
		}
	}
	s.order = append(order, carried)
	return s.order
}
