package placement

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/hashloom/hashloom/placement/internal/engine"
	"github.com/hashloom/hashloom/placement/internal/keyhash"
)

// A Table maps keys to nodes. It is immutable and always has a node that takes
// keys, so a lookup cannot fail. Make one with [New].
type Table struct {
	hash   keyhash.Hasher
	cells  []engine.ID // the engine's, if it is engine.Scaled: lookups then skip the interface
	nodes  []Node      // in list order; an index is the node's engine.ID
	engine engine.Engine
	keyed  *engine.Concatenated // the engine, if it needs keys and not hashes

	scheme *scheme
	config Config
	byName []engine.ID

	activeNodes int
	totalWeight int64

	// Worked out on first use, because most tables only ever locate.
	shares     func() []float64
	replicator func() *replicator
}

// New builds a table. It keeps no reference to nodes. A fault in one node is
// reported as a [*NodeError].
func New(nodes []Node, config Config) (*Table, error) {
	config, s, err := config.resolve()
	if err != nil {
		return nil, err
	}
	if err := checkNodeCount(len(nodes)); err != nil {
		return nil, err
	}
	t := &Table{scheme: s, config: config, nodes: make([]Node, len(nodes)), byName: make([]engine.ID, len(nodes))}
	for i, n := range nodes {
		t.byName[i] = engine.ID(i)
		if err := t.setNode(i, n); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(t.byName, func(a, b engine.ID) int { return strings.Compare(nodes[a].Name, nodes[b].Name) })
	for i := 1; i < len(nodes); i++ {
		if a, b := t.byName[i-1], t.byName[i]; nodes[a].Name == nodes[b].Name {
			return nil, &NodeError{int(max(a, b)), nodes[a].Name, ErrDuplicateNode}
		}
	}
	return t.finish(s.build)
}

func checkNodeCount(n int) error {
	if n > MaxNodes {
		return fmt.Errorf("%d nodes; the limit is %d", n, MaxNodes)
	}
	return nil
}

func (t *Table) setNode(i int, n Node) error {
	n = n.normalized()
	err := n.validate()
	switch {
	case err != nil:
	case n.activeWeight() > 1 && !t.scheme.weighted:
		err = fmt.Errorf("it has weight %d, and %s takes no weights", n.Weight, t.scheme.name)
	case n.Drained && t.scheme.undrainable:
		err = fmt.Errorf("it is drained, and %s has no way to leave one out", t.scheme.name)
	}
	if err != nil {
		return &NodeError{i, n.Name, err}
	}
	t.nodes[i] = n
	return nil
}

// finish completes a table whose nodes are in place.
func (t *Table) finish(build builder) (*Table, error) {
	members := make([]engine.Member, 0, len(t.nodes))
	for i, id := range t.byName {
		if t.scheme.ordered {
			id = engine.ID(i)
		}
		if n := &t.nodes[id]; !n.Drained {
			members = append(members, engine.Member{Name: n.Name, Weight: uint32(n.Weight), ID: id, Labels: n.Labels})
			t.totalWeight += int64(n.Weight)
		}
	}
	switch t.activeNodes = len(members); {
	case len(t.nodes) == 0:
		return nil, ErrNoNodes
	case t.activeNodes == 0:
		return nil, fmt.Errorf("%w to take keys: all are drained", ErrNoNodes)
	}

	t.hash = keyhash.Hasher{Func: t.scheme.hash, Tag: cmp.Or(t.config.HashTag, t.scheme.fixedHashTag)}
	var err error
	if t.engine, err = build(members, t); err != nil {
		if fault, ok := errors.AsType[*engine.MemberError](err); ok {
			return nil, &NodeError{int(fault.ID), t.nodes[fault.ID].Name, fault.Err}
		}
		return nil, err
	}
	t.keyed, _ = t.engine.(*engine.Concatenated)
	if scaled, ok := t.engine.(engine.Scaled); ok {
		t.cells = scaled.Cells()
	}
	t.shares = sync.OnceValue(t.measureShares)
	t.replicator = sync.OnceValue(t.newReplicator)
	return t, nil
}

// find returns where name is, or would go, in byName.
func (t *Table) find(name string) (int, bool) {
	return slices.BinarySearchFunc(t.byName, name, func(id engine.ID, name string) int {
		return strings.Compare(t.nodes[id].Name, name)
	})
}

func (t *Table) indexOf(name string) (int, bool) {
	at, found := t.find(name)
	if !found {
		return removedNode, false
	}
	return int(t.byName[at]), true
}

// removedNode stands for the index of a node that a table does not have.
const removedNode = -1

// twinsIn returns, for each of t's nodes, the index of its namesake in other.
func (t *Table) twinsIn(other *Table) []int {
	twins := make([]int, len(t.nodes))
	for i := range twins {
		twins[i], _ = other.indexOf(t.nodes[i].Name)
	}
	return twins
}

// Equal reports whether two tables have the same configuration and nodes. The
// order of the nodes counts only where it can affect an owner.
func (t *Table) Equal(other *Table) bool {
	if t.config != other.config {
		return false
	}
	return slices.EqualFunc(t.byName, other.byName, func(a, b engine.ID) bool {
		return t.nodes[a].equal(other.nodes[b]) && (a == b || !t.scheme.ordered)
	})
}
