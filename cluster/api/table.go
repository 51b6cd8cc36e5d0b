// Package api holds the messages of hashloomd's HTTP API, and the arithmetic on
// tables that the daemon and its clients must do alike. Package cluster is the
// client. docs/service-api.md specifies the protocol.
package api

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/hashloom/hashloom/placement"
)

// A Stamp says which state of a table this is.
type Stamp struct {
	// Store is random, and made when a daemon finds its store empty.
	Store string `json:"store"`
	// Version is the store's revision at which the table was read. Equal tables
	// may have different versions.
	Version uint64 `json:"version"`
	// Digest is the same for equal tables.
	Digest Digest `json:"digest"`
}

// A Table is all that is needed to build a [placement.Table]. Copies share their
// nodes, which must not be modified.
type Table struct {
	Stamp
	// Reset says that the store was wiped or restored since the stamp that the
	// client sent.
	Reset bool `json:"reset,omitempty"`
	// TTL is the longest lease of any member, in seconds.
	TTL    int              `json:"ttl"`
	Config placement.Config `json:"config,omitzero"`
	Nodes  []placement.Node `json:"nodes"` // in order of name
}

// An Edit is a change to a table's content.
type Edit struct {
	Config *placement.Config `json:"config,omitempty"`
	Set    []placement.Node  `json:"set,omitempty"`    // new and changed nodes
	Remove []string          `json:"remove,omitempty"` // names
}

// A Delta leads from the table of one event to the next. The stamp and TTL are
// the result's.
type Delta struct {
	Stamp
	TTL int `json:"ttl"`
	Edit
	// Expired names the nodes whose leases ran out. Those that have joined again are
	// among them, or the slowest to return from an outage would seem to have died alone.
	Expired []string `json:"expired,omitempty"`
}

// Build returns the table for lookups.
func (t Table) Build() (*placement.Table, error) { return placement.New(t.Nodes, t.Config) }

// Find returns where the named node is, or would go, in Nodes.
func (t Table) Find(name string) (int, bool) {
	return slices.BinarySearchFunc(t.Nodes, name, func(n placement.Node, name string) int {
		return strings.Compare(n.Name, name)
	})
}

// Apply returns the table with the edit's content and digest. A name that is both
// removed and set is set.
func (t Table) Apply(edit Edit) Table {
	if edit.Config != nil {
		t.Digest += configDigest(*edit.Config) - configDigest(t.Config)
		t.Config = *edit.Config
	}
	touched := make(map[string]*placement.Node, len(edit.Set)+len(edit.Remove))
	for _, name := range edit.Remove {
		touched[name] = nil
	}
	for i := range edit.Set {
		touched[edit.Set[i].Name] = &edit.Set[i]
	}

	nodes := make([]placement.Node, 0, len(t.Nodes)+len(edit.Set))
	for _, name := range slices.Sorted(maps.Keys(touched)) {
		at, found := t.Find(name)
		nodes = append(nodes, t.Nodes[:at]...)
		if found {
			t.Digest -= nodeDigest(&t.Nodes[at])
			at++
		}
		t.Nodes = t.Nodes[at:]
		if node := touched[name]; node != nil {
			t.Digest += nodeDigest(node)
			nodes = append(nodes, *node)
		}
	}
	t.Nodes = append(nodes, t.Nodes...)
	return t
}

// EditTo returns the smallest edit that turns t's content into next's.
func (t Table) EditTo(next Table) Edit {
	var edit Edit
	if t.Config != next.Config {
		edit.Config = &next.Config
	}
	for old, now := t.Nodes, next.Nodes; len(old) > 0 || len(now) > 0; {
		switch {
		case len(now) == 0 || len(old) > 0 && old[0].Name < now[0].Name:
			edit.Remove, old = append(edit.Remove, old[0].Name), old[1:]
		case len(old) == 0 || now[0].Name < old[0].Name:
			edit.Set, now = append(edit.Set, now[0]), now[1:]
		default:
			if !alike(&old[0], &now[0]) {
				edit.Set = append(edit.Set, now[0])
			}
			old, now = old[1:], now[1:]
		}
	}
	return edit
}

func alike(a, b *placement.Node) bool {
	return a.Weight == b.Weight && a.Drained == b.Drained && a.Zone == b.Zone && a.Addr == b.Addr && maps.Equal(a.Labels, b.Labels)
}

// Verified returns the table with its nodes in order, or an error if its content
// does not have its digest.
func (t Table) Verified() (Table, error) {
	verified, err := Table{}.Follow(Delta{Stamp: t.Stamp, TTL: t.TTL, Edit: Edit{Config: &t.Config, Set: t.Nodes}})
	verified.Reset = t.Reset
	return verified, err
}

// Follow returns the table that the delta leads to, or an error if the result
// does not have the delta's digest.
func (t Table) Follow(delta Delta) (Table, error) {
	next := t.Apply(delta.Edit)
	if next.Digest != delta.Digest {
		return Table{}, fmt.Errorf("the table at version %d has digest %s, not %s; it may use settings that this release does not know",
			delta.Version, next.Digest, delta.Digest)
	}
	next.Stamp, next.TTL, next.Reset = delta.Stamp, delta.TTL, false
	return next, nil
}

// A Digest is the sum of the hashes of a table's config and nodes, so that a
// change costs only its own size. It guards against faults, not forgery.
type Digest uint64

func (d Digest) String() string { return fmt.Sprintf("%016x", uint64(d)) }

// MarshalText writes 16 hexadecimal digits.
func (d Digest) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads hexadecimal digits.
func (d *Digest) UnmarshalText(text []byte) error {
	n, err := strconv.ParseUint(string(text), 16, 64)
	if err != nil {
		return fmt.Errorf("the digest %.40q is not 16 hexadecimal digits", text)
	}
	*d = Digest(n)
	return nil
}

func configDigest(config placement.Config) Digest {
	if config == (placement.Config{}) {
		return 0
	}
	text, _ := json.Marshal(config) // it holds only strings, numbers and booleans
	return Digest(xxh3.Hash(text))
}

func nodeDigest(n *placement.Node) Digest {
	var space [256]byte
	data := space[:0]
	add := func(texts ...string) {
		for _, text := range texts {
			data = append(binary.LittleEndian.AppendUint32(data, uint32(len(text))), text...)
		}
	}
	add(n.Name, strconv.Itoa(max(n.Weight, 1)), strconv.FormatBool(n.Drained), n.Zone, n.Addr)
	if len(n.Labels) > 0 {
		for _, label := range slices.Sorted(maps.Keys(n.Labels)) {
			add(label, n.Labels[label])
		}
	}
	return Digest(xxh3.Hash(data))
}
