package placement

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hashloom/hashloom/placement/internal/engine"
)

// Limits on the nodes of one table.
const (
	MaxNodes      = engine.MaxMembers
	MaxWeight     = 1_000_000
	MaxNameLength = 1024 // in bytes
)

// Errors that [errors.Is] finds in those that this package returns.
var (
	ErrNoNodes       = errors.New("no nodes")
	ErrDuplicateNode = errors.New("the name is listed twice")
	ErrUnknownNode   = errors.New("no such node")
)

// A Node is a server, shard or anything else that owns keys. Its name, weight
// and whether it is drained decide which keys; its zone affects replicas; the
// rest, but for [SlotsLabel], is carried for the caller.
type Node struct {
	// Name identifies the node. It is UTF-8 without control characters.
	Name string
	// Weight is the node's share of the keys relative to the others'. 0 means 1.
	Weight int
	// Zone is the failure domain, such as a rack. Nodes without one count as
	// one zone.
	Zone string
	// Addr is where to reach the node.
	Addr string
	// Labels is free-form. A table keeps its own copy.
	Labels map[string]string
	// Drained keeps the node listed while keys are placed as if it were not.
	Drained bool
}

// A NodeError says what is wrong with one node.
type NodeError struct {
	Index int // in the list of nodes
	Name  string
	Err   error
}

func (e *NodeError) Error() string { return fmt.Sprintf("node %.80q: %v", e.Name, e.Err) }

func (e *NodeError) Unwrap() error { return e.Err }

func unknownNode(name string) error { return fmt.Errorf("%w: %q", ErrUnknownNode, name) }

// normalized returns n with its default weight and labels of its own.
func (n Node) normalized() Node {
	n.Weight = cmp.Or(n.Weight, 1)
	if n.Labels = maps.Clone(n.Labels); len(n.Labels) == 0 {
		n.Labels = nil
	}
	return n
}

// activeWeight is the weight, or 0 if the node is drained.
func (n *Node) activeWeight() int {
	if n.Drained {
		return 0
	}
	return n.Weight
}

func (n *Node) validate() error {
	switch {
	case n.Name == "":
		return errors.New("the name is empty")
	case len(n.Name) > MaxNameLength:
		return fmt.Errorf("the name has %d bytes; the limit is %d", len(n.Name), MaxNameLength)
	case strings.ContainsFunc(n.Name, unicode.IsControl):
		return errors.New("the name has a control character")
	case n.Weight < 0:
		return fmt.Errorf("weight %d is negative", n.Weight)
	case n.Weight > MaxWeight:
		return fmt.Errorf("weight %d is above the limit of %d", n.Weight, MaxWeight)
	}
	// JSON would alter other bytes, and a saved table would move keys.
	valid := utf8.ValidString(n.Name) && utf8.ValidString(n.Zone) && utf8.ValidString(n.Addr)
	for label, value := range n.Labels {
		valid = valid && utf8.ValidString(label) && utf8.ValidString(value)
	}
	if !valid {
		return errors.New("its text is not valid UTF-8")
	}
	return nil
}

func (n Node) equal(other Node) bool {
	return n.Name == other.Name && n.Weight == other.Weight && n.Drained == other.Drained &&
		n.Zone == other.Zone && n.Addr == other.Addr && maps.Equal(n.Labels, other.Labels)
}
