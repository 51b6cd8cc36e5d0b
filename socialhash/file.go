package socialhash

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/hashloom/hashloom/internal/container"
	"github.com/hashloom/hashloom/placement"
)

// docs/social-format.md specifies the file.
var format = container.Format{Name: "social table", Magic: "HLSOCIAL", Version: 1}

const (
	parametersSection = iota
	startsSection
	entriesSection
	ownersSection
	nodesSection
	sectionCount
)

// ErrDamaged is wrapped by the errors for table files that are cut or changed.
var ErrDamaged = container.ErrDamaged

// A storedNode fixes the names in the file.
type storedNode struct {
	Name    string            `json:"name"`
	Weight  int               `json:"weight"`
	Zone    string            `json:"zone,omitempty"`
	Addr    string            `json:"addr,omitempty"`
	Labels  map[string]string `json:"labels,omitempty"`
	Drained bool              `json:"drained,omitempty"`
}

// WriteTo writes the file that [Open] reads.
func (t *Table) WriteTo(w io.Writer) (int64, error) {
	stored := make([]storedNode, len(t.nodes))
	for i, n := range t.nodes {
		stored[i] = storedNode{n.Name, n.Weight, n.Zone, n.Addr, n.Labels, n.Drained}
	}
	nodes, err := json.Marshal(stored)
	if err != nil {
		return 0, err
	}
	return format.Write(w, container.Encode(t.parameters), t.starts, t.entries, container.Encode(t.owners...), nodes)
}

// Open maps a table file into memory, and checks it. While it is open the file may be
// replaced by renaming, but not written in place.
func Open(path string) (*Table, error) {
	file, err := format.Open(path)
	if err != nil {
		return nil, err
	}
	t := &Table{file: file}
	if err := t.load(file.Sections); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), file.Close())
	}
	return t, nil
}

// Close releases a table that [Open] returned, after which it must not be used.
func (t *Table) Close() error {
	if t.file == nil {
		return nil
	}
	return t.file.Close()
}

func (t *Table) load(sections [][]byte) error {
	if len(sections) != sectionCount {
		return container.Damagedf("it has %d sections", len(sections))
	}
	stored, err := container.Decode[parameters](sections[parametersSection], 1)
	if err != nil {
		return err
	}
	t.parameters, t.starts, t.entries = stored[0], sections[startsSection], sections[entriesSection]
	if t.width = entryWidth(t.Groups); t.Groups == 0 || t.Groups > MaxGroups || t.Buckets == 0 ||
		uint64(len(t.starts)) != 4*(uint64(t.Buckets)+1) || uint64(len(t.entries)) != uint64(t.Keys)*uint64(t.width)+entryPadding {
		return container.Damagedf("its sections do not match its parameters")
	}
	if t.owners, err = container.Decode[uint32](sections[ownersSection], int(t.Groups)); err != nil {
		return err
	}
	var nodes []storedNode
	if err := json.Unmarshal(sections[nodesSection], &nodes); err != nil {
		return container.Damagedf("its nodes: %v", err)
	}
	for _, n := range nodes {
		t.nodes = append(t.nodes, placement.Node{Name: n.Name, Weight: n.Weight, Zone: n.Zone, Addr: n.Addr, Labels: n.Labels, Drained: n.Drained})
	}
	if uint64(slices.Max(t.owners)) >= uint64(len(nodes)) || !t.inRange() {
		return container.Damagedf("it refers to an entry, group or node that it lacks")
	}
	return nil
}

func (t *Table) inRange() bool {
	for i := 0; i < len(t.starts); i += 4 {
		if binary.LittleEndian.Uint32(t.starts[i:]) > t.Keys {
			return false
		}
	}
	for entry := range int(t.Keys) {
		if t.groupAt(entry) >= t.Groups {
			return false
		}
	}
	return true
}
