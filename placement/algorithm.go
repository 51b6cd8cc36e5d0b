package placement

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashloom/hashloom/placement/internal/engine"
	"github.com/hashloom/hashloom/placement/internal/keyhash"
)

// An Algorithm is a way to map keys to nodes.
type Algorithm string

// The algorithms of hashloom's own. docs/choosing.md compares them.
const (
	// Slots, the default, is a fixed table of slots filled by weighted
	// rendezvous. It has the fastest lookup, nearly even load, and moves keys
	// only to or from the node that changed.
	Slots Algorithm = "slots"
	// Ring is the classic ring with virtual nodes. It moves as little as Slots,
	// and its load is less even.
	Ring Algorithm = "ring"
	// Rendezvous scores every node for every key. Its load is exactly even and
	// it needs no table, but a lookup takes longer with each node.
	Rendezvous Algorithm = "rendezvous"
	// Maglev is a small table with very even load. A change also moves a few
	// keys between nodes that it did not touch.
	Maglev Algorithm = "maglev"
	// Jump numbers the nodes in list order, so only the last can leave cheaply.
	// It takes no weights.
	Jump Algorithm = "jump"
	// Modulo is the hash modulo the number of nodes, in list order. Any change
	// moves most keys: it is here as the baseline. It takes no weights.
	Modulo Algorithm = "modulo"
)

// A scheme describes an algorithm to the code that all of them share.
type scheme struct {
	name     Algorithm
	hash     keyhash.Func
	ordered  bool   // members are taken in list order, not by name
	defaults Config // sets exactly the numbers that apply
	build    builder

	weighted, undrainable bool
	takesHashTag          bool
	fixedHashTag          string
}

// A builder makes the engine of a table that has all else.
type builder func([]engine.Member, *Table) (engine.Engine, error)

var schemes = append([]scheme{
	{name: Slots, weighted: true, defaults: Config{SlotBits: 18}, build: buildSlots},
	{
		name: Ring, weighted: true, defaults: Config{VNodes: 100},
		build: ring(func(m []engine.Member, c Config) engine.RingSpec { return engine.OwnRing(m, c.VNodes) }),
	},
	{name: Rendezvous, weighted: true, build: always(engine.NewRendezvous)},
	{name: Maglev, weighted: true, defaults: Config{TableSize: 65537}, build: buildMaglev},
	{name: Jump, ordered: true, build: always(engine.NewJump)},
	{name: Modulo, ordered: true, build: always(engine.NewModulo)},
}, profiles...)

// Algorithms lists all algorithms: the default, the others of hashloom's own,
// and then the profiles.
func Algorithms() []Algorithm {
	names := make([]Algorithm, len(schemes))
	for i := range schemes {
		names[i] = schemes[i].name
	}
	return names
}

// IsProfile reports whether the algorithm is another system's.
func (a Algorithm) IsProfile() bool {
	return slices.ContainsFunc(profiles, func(s scheme) bool { return s.name == a })
}

// DependsOnOrder reports whether the order of the nodes can affect an owner, if
// only by deciding between two that have the same point.
func (a Algorithm) DependsOnOrder() bool {
	s, err := schemeOf(a)
	return err == nil && s.ordered
}

func schemeOf(a Algorithm) (*scheme, error) {
	var known []string
	for i := range schemes {
		if schemes[i].name == a {
			return &schemes[i], nil
		}
		known = append(known, string(schemes[i].name))
	}
	return nil, fmt.Errorf("unknown algorithm %q; choose from %s", a, strings.Join(known, ", "))
}

// always adapts a constructor that has no parameters and cannot fail.
func always[E engine.Engine](construct func([]engine.Member) E) builder {
	return func(members []engine.Member, _ *Table) (engine.Engine, error) { return construct(members), nil }
}

func buildSlots(members []engine.Member, t *Table) (engine.Engine, error) {
	return engine.NewSlots(members, t.config.SlotBits), nil
}

func ring(describe func([]engine.Member, Config) engine.RingSpec) builder {
	return func(members []engine.Member, t *Table) (engine.Engine, error) {
		spec := describe(members, t.config)
		if total := spec.Total(); total > MaxPoints {
			return nil, fmt.Errorf("the ring would have %d points; the limit is %d, so lower the weights or the vnodes", total, MaxPoints)
		}
		return spec.Build(t.hash.Bits()), nil
	}
}

func buildMaglev(members []engine.Member, t *Table) (engine.Engine, error) {
	if len(members) > t.config.TableSize {
		return nil, fmt.Errorf("table size %d is below the number of nodes, %d", t.config.TableSize, len(members))
	}
	return engine.NewScaledMaglev(members, t.config.TableSize), nil
}
