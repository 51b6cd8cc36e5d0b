package placement

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
)

// PlanConfig says what a [Plan] covers. The zero value covers the owners of all
// possible keys.
type PlanConfig struct {
	// Replicas is the number of copies of each key; 0 means 1. Shares and volumes
	// then count every copy, and a copy moves only if it has to reach a node that
	// had none.
	Replicas int
	// Traffic, if set, takes the place of all possible keys. It must not change
	// while the plan is in use.
	Traffic *Traffic
}

// A Basis is what a [Plan]'s figures come from.
type Basis string

// The bases of a plan.
const (
	// Exact figures are measured on the tables' slots or hash ranges.
	Exact Basis = "exact"
	// Sampled figures are estimates from fixed pseudo-random keys. They stand in
	// where the two tables cannot be compared range by range.
	Sampled Basis = "sampled"
	// Counted figures are exact for the keys of the given traffic.
	Counted Basis = "counted"
)

// A Plan says what moves when one table replaces another.
type Plan struct {
	Basis Basis
	// Samples is the number of keys behind a [Sampled] plan.
	Samples int
	// Moved is the share of the keys that change node.
	Moved float64
	// Minimum is the least share that could turn Before into After: the sum of
	// what nodes gain on balance. Anything above it is the algorithm's waste.
	Minimum float64
	// Volume is the traffic that changes node.
	Volume Volume
	// Transfers says who gives how much to whom, the largest first.
	Transfers []Transfer
	// Before and After are the spreads of the two tables.
	Before, After Spread
	// HasRanges is whether the two tables can be compared range by range.
	HasRanges bool
	// Slots is the number of slots that [Plan.Ranges] counts in, or 0 if it
	// counts in hashes.
	Slots int

	from, to *Table
	config   PlanConfig
}

// A Transfer is all that one node hands to another.
type Transfer struct {
	From, To string
	Share    float64
	Volume
}

// NewPlan compares two tables, of any algorithms. Nodes are matched by name.
// It takes time with the number of slots or points, and with replicas also with
// the number of nodes.
func NewPlan(ctx context.Context, from, to *Table, config PlanConfig) (*Plan, error) {
	if from == nil || to == nil {
		return nil, errors.New("a plan needs two tables")
	}
	if config.Replicas < 0 {
		return nil, fmt.Errorf("replicas must be at least 1, not %d", config.Replicas)
	}
	config.Replicas = max(1, config.Replicas)
	p := &Plan{from: from, to: to, config: config}
	d := newDiffer(from, to, config)
	books := newLedger(d)

	var steps iter.Seq2[float64, Volume]
	space, exact := commonSpace(from, to)
	if p.HasRanges = exact; exact {
		p.Slots = space.slotCount()
	}
	switch {
	case config.Traffic != nil:
		p.Basis, steps = Counted, d.overTraffic(config.Traffic)
	case exact:
		p.Basis, steps = Exact, d.overSpace(space)
	default:
		// A sample can cost a visit to every node, so huge tables get fewer.
		visits := 2_000_000_000
		if from.keyed != nil || to.keyed != nil {
			visits /= 20 // each is a whole hash
		}
		p.Basis, p.Samples = Sampled, min(1_000_000, visits/max(from.Len(), to.Len()))
		steps = d.overSamples(p.Samples)
	}
	for size, volume := range steps {
		if books.entries%4096 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		books.enter(size, volume)
	}
	books.close(p)
	return p, nil
}

// A RangeMove is a run of slots or hashes, both ends included, that one node
// hands to another.
type RangeMove struct {
	First, Last uint64
	From, To    string
}

// Ranges yields what moves in ascending order, or nothing if the plan does not
// have ranges. With [Plan.Slots] set, a key's slot is its [Table.Slot]; between
// remainder tables of two sizes it is [Table.Hash] modulo Slots.
func (p *Plan) Ranges() iter.Seq[RangeMove] {
	return func(yield func(RangeMove) bool) {
		space, exact := commonSpace(p.from, p.to)
		if !exact {
			return
		}
		d := newDiffer(p.from, p.to, p.config)
		var run piece
		var pending []handover
		flush := func() bool {
			for _, h := range pending {
				if from, to := d.names(h); !yield(RangeMove{run.first, run.last, from, to}) {
					return false
				}
			}
			return true
		}
		for next := range space.pieces() {
			d.compareHash(next.first)
			if next = space.inSlots(next); !slices.Equal(pending, d.handovers) {
				if !flush() {
					return
				}
				run.first, pending = next.first, append(pending[:0], d.handovers...)
			}
			run.last = next.last
		}
		flush()
	}
}

// A KeyMove is one key, or one copy of it, changing node.
type KeyMove struct {
	Key, From, To string
}

// Keys yields the moves among the keys of the plan's traffic, in order of first
// appearance.
func (p *Plan) Keys() iter.Seq[KeyMove] {
	return func(yield func(KeyMove) bool) {
		if p.config.Traffic == nil {
			return
		}
		d := newDiffer(p.from, p.to, p.config)
		for key := range p.config.Traffic.All() {
			d.compareKey(key)
			for _, h := range d.handovers {
				if from, to := d.names(h); !yield(KeyMove{key, from, to}) {
					return
				}
			}
		}
	}
}
