package place

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hashloom/hashloom/internal/nodefile"
	"github.com/hashloom/hashloom/placement"
)

// A trial is what every algorithm is put through.
type trial struct {
	joiner, leaver placement.Node
	traffic        *placement.Traffic
	keys           []string // to time lookups on
}

type result struct {
	spread
	// A change is nil if it cannot be made, as when the only node leaves.
	Join        *movement `json:"join"`
	Leave       *movement `json:"leave"`
	LookupNanos float64   `json:"lookup_ns"`
	MemoryBytes int       `json:"memory_bytes"`
}

const (
	timedKeys = 1 << 14
	lapKeys   = 1 << 10
	timeLimit = 20 * time.Millisecond
)

func newTrial(table *placement.Table, traffic *placement.Traffic) *trial {
	active := slices.DeleteFunc(slices.Collect(table.Nodes()), func(n placement.Node) bool { return n.Drained })
	t := &trial{leaver: active[(len(active)-1)/2], traffic: traffic}
	for t.joiner = t.leaver; ; t.joiner.Name = "new-" + t.joiner.Name {
		if _, taken := table.Node(t.joiner.Name); !taken {
			break
		}
	}
	if traffic != nil {
		for key := range traffic.All() {
			if t.keys = append(t.keys, key); len(t.keys) == timedKeys {
				break
			}
		}
	}
	for i := len(t.keys); i < timedKeys; i++ {
		t.keys = append(t.keys, fmt.Sprintf("user:%015d", i*7919))
	}
	return t
}

func (t *trial) run(ctx context.Context, list *nodefile.List, algorithm placement.Algorithm) (result, error) {
	table, err := list.Table(placement.Config{Algorithm: algorithm})
	if err != nil {
		return result{}, err
	}
	moveTo := func(changed *placement.Table, err error) *movement {
		if err != nil {
			return nil
		}
		plan, err := placement.NewPlan(ctx, table, changed, placement.PlanConfig{Traffic: t.traffic})
		if err != nil {
			return nil
		}
		return new(movementOf(plan, t.traffic))
	}
	return result{
		spread:      newSpread(table, table.Spread(t.traffic), t.traffic),
		LookupNanos: t.timeLookups(table),
		MemoryBytes: table.Size(),
		Join:        moveTo(table.With(t.joiner)),
		Leave:       moveTo(table.Without(t.leaver.Name)),
	}, nil
}

// timeLookups returns the median of many short laps, which a pause cannot skew.
func (t *trial) timeLookups(table *placement.Table) float64 {
	var laps []time.Duration
	for began := time.Now(); len(laps) == 0 || time.Since(began) < timeLimit; {
		start := time.Now()
		for _, key := range t.keys[len(laps)*lapKeys%timedKeys:][:lapKeys] {
			table.Locate(key)
		}
		laps = append(laps, time.Since(start))
	}
	slices.Sort(laps)
	return float64(laps[len(laps)/2].Nanoseconds()) / lapKeys
}
