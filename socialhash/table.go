package socialhash

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/hashloom/hashloom/internal/container"
	"github.com/hashloom/hashloom/internal/prefetch"
	"github.com/hashloom/hashloom/internal/view"
	"github.com/hashloom/hashloom/placement"
	"github.com/hashloom/hashloom/socialhash/internal/graph"
)

// A Table finds the group and node of a key. It holds fingerprints and not keys: every
// key of its assignment is found, and about one other key in a billion is taken for one
// of them, which gives it another group than the hashed one, as stable.
type Table struct {
	parameters
	starts  []byte // by bucket, the index of its first entry, in four bytes
	entries []byte // each a fingerprint of four bytes and a group
	width   int    // of an entry
	owners  []uint32
	nodes   []placement.Node
	file    *container.File
}

type parameters struct{ Keys, Buckets, Groups, Salt uint32 }

var _ placement.Locator = (*Table)(nil)

const (
	keysPerBucket   = 4
	fingerprintSize = 4
	entryPadding    = 3 // lets a group be read as four bytes
)

func entryWidth(groups uint32) int { return fingerprintSize + max(1, (bits.Len32(groups-1)+7)/8) }

// NewTable returns the table of an assignment whose groups are on the nodes that owners
// names, such as those of a [Plan].
func NewTable(a *Assignment, nodes []placement.Node, owners []string) (*Table, error) {
	if a.Len() == 0 {
		return nil, errors.New("the assignment is empty")
	}
	t := &Table{parameters: parameters{Keys: uint32(a.Len()), Buckets: uint32(a.Len()/keysPerBucket + 1), Groups: uint32(a.Groups())}}
	for t.width = entryWidth(t.Groups); !t.fill(a); t.Salt++ {
		continue
	}
	return t.With(nodes, owners)
}

// fill reports false if two keys have the same bucket and fingerprint.
func (t *Table) fill(a *Assignment) bool {
	buckets, fingerprints := make([]int32, a.Len()), make([]uint32, a.Len())
	for i, key := range a.keys.All() {
		hash := t.hash(key)
		buckets[i], fingerprints[i] = int32(t.bucket(hash)), uint32(hash)
	}
	members := graph.Members(buckets, int(t.Buckets))
	t.starts, t.entries = container.Encode(members.Starts...), make([]byte, 0, a.Len()*t.width+entryPadding)
	var sorted []uint64
	for bucket := range int32(t.Buckets) {
		sorted = sorted[:0]
		for _, i := range members.Row(bucket) {
			sorted = append(sorted, uint64(fingerprints[i])<<32|uint64(a.groups[i]))
		}
		slices.Sort(sorted)
		for i, entry := range sorted {
			if i > 0 && entry>>32 == sorted[i-1]>>32 {
				return false
			}
			t.entries = binary.LittleEndian.AppendUint64(t.entries, bits.RotateLeft64(entry, 32))[:len(t.entries)+t.width]
		}
	}
	t.entries = append(t.entries, make([]byte, entryPadding)...)
	return true
}

// With returns a table of the same keys whose groups are on other nodes. It shares the
// memory of t, and is valid until t is closed.
func (t *Table) With(nodes []placement.Node, owners []string) (*Table, error) {
	if len(owners) != int(t.Groups) {
		return nil, fmt.Errorf("the assignment has %d groups, and %d have a node", t.Groups, len(owners))
	}
	nodes, places, err := checkNodes(nodes)
	if err != nil {
		return nil, err
	}
	next := *t
	next.nodes, next.owners, next.file = nodes, make([]uint32, len(owners)), nil
	for g, name := range owners {
		place, known := places[name]
		if !known {
			return nil, fmt.Errorf("group %d: %w: %q", g, placement.ErrUnknownNode, name)
		}
		next.owners[g] = uint32(place)
	}
	return &next, nil
}

// checkNodes returns a copy with default weights, and each node's place by its name.
func checkNodes(nodes []placement.Node) ([]placement.Node, map[string]int, error) {
	table, err := placement.New(nodes, placement.Config{Algorithm: placement.Rendezvous})
	if err != nil {
		return nil, nil, err
	}
	nodes, places := slices.Collect(table.Nodes()), map[string]int{}
	for i, node := range nodes {
		places[node.Name] = i
	}
	return nodes, places, nil
}

func (t *Table) hash(key string) uint64 { return xxh3.HashStringSeed(key, keySeed+uint64(t.Salt)) }

func (t *Table) bucket(hash uint64) int { return int(hash >> 32 * uint64(t.Buckets) >> 32) }

// span returns the first entry of a hash's bucket in its low half, and the end in its high.
func (t *Table) span(hash uint64) uint64 {
	return binary.LittleEndian.Uint64(t.starts[4*t.bucket(hash):])
}

func (t *Table) groupAt(entry int) uint32 {
	return binary.LittleEndian.Uint32(t.entries[entry*t.width+fingerprintSize:]) & (1<<(8*(t.width-fingerprintSize)) - 1)
}

func (t *Table) search(key string, hash, span uint64) (group int, known bool) {
	for entry := int(uint32(span)); entry < int(span>>32); entry++ {
		if binary.LittleEndian.Uint32(t.entries[entry*t.width:]) == uint32(hash) {
			return int(t.groupAt(entry)), true
		}
	}
	return HashedGroup(key, int(t.Groups)), false
}

// Group returns the group of a key, and whether the assignment had it. If not, the group
// is [HashedGroup].
func (t *Table) Group(key string) (group int, known bool) {
	hash := t.hash(key)
	return t.search(key, hash, t.span(hash))
}

// GroupBytes is [Table.Group] for a key held as bytes.
func (t *Table) GroupBytes(key []byte) (group int, known bool) { return t.Group(view.String(key)) }

// Owner returns the node of a group. The node is the table's own and must not be modified.
func (t *Table) Owner(group int) *placement.Node { return &t.nodes[t.owners[group]] }

// Locate returns the [Table.Owner] of a key's group.
func (t *Table) Locate(key string) *placement.Node {
	group, _ := t.Group(key)
	return t.Owner(group)
}

// LocateBytes is [Table.Locate] for a key held as bytes.
func (t *Table) LocateBytes(key []byte) *placement.Node { return t.Locate(view.String(key)) }

// LocateBatch sets nodes[i] to what Locate(keys[i]) returns. It overlaps the cache misses
// of a large table.
func (t *Table) LocateBatch(keys []string, nodes []*placement.Node) {
	const batch = 32
	var hashes, spans [batch]uint64
	var lines [batch]unsafe.Pointer
	for part := range slices.Chunk(keys, batch) {
		for i, key := range part {
			hashes[i] = t.hash(key)
		}
		for i := range part {
			spans[i] = t.span(hashes[i])
			lines[i] = unsafe.Pointer(&t.entries[int(uint32(spans[i]))*t.width])
		}
		prefetch.Lines(lines[:len(part)])
		for i, key := range part {
			group, _ := t.search(key, hashes[i], spans[i])
			nodes[i] = t.Owner(group)
		}
		nodes = nodes[len(part):]
	}
}
