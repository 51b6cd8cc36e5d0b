package place

import (
	"bufio"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/nodefile"
	"github.com/hashloom/hashloom/placement"
)

type compareFlags struct {
	nodes, html string
	algorithms  []string
	traffic     trafficFlags
	report      command.ReportFlags
}

func compareCommand() *cobra.Command {
	var f compareFlags
	cmd := &cobra.Command{
		Use:   "compare --nodes FILE",
		Short: "Compare the algorithms on your nodes",
		Long: `Try each algorithm, with its default options, on your nodes: how evenly keys
spread, what moves when a node joins and when one leaves, the time of a lookup
on this machine, and the memory of the table.

The node that leaves is the middle one of the list, and the one that joins has
its weight.`,
		Example: `  hashloom place compare --nodes nodes.txt
  hashloom place compare --nodes nodes.txt --keys traffic.csv --html report.html`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd.Context()) },
	}
	nodesFlag(cmd, &f.nodes, "nodes", "the node `FILE`")
	cmd.Flags().StringSliceVar(&f.algorithms, "algorithm", nil, "compare only these `NAMES`, separated by commas")
	completeAlgorithms(cmd, "algorithm")
	cmd.Flags().StringVar(&f.html, "html", "", "also write a self-contained page with charts to `FILE`")
	f.traffic.register(cmd)
	f.report.Register(cmd)
	return cmd
}

func (f *compareFlags) run(ctx context.Context) error {
	if err := checkFiles([]string{f.nodes, f.traffic.path}, f.report.Output, f.html); err != nil {
		return err
	}
	if len(f.algorithms) == 0 {
		f.algorithms = algorithmNames()
	}
	for _, name := range f.algorithms {
		if !slices.Contains(placement.Algorithms(), algorithmNamed(name)) {
			return fmt.Errorf("unknown algorithm %q; choose from %s", name, strings.Join(algorithmNames(), ", "))
		}
	}
	list, err := nodefile.Read(f.nodes)
	if err != nil {
		return err
	}
	// What rendezvous refuses, all do: it takes any weights and has no table.
	plain, err := list.Table(placement.Config{Algorithm: placement.Rendezvous})
	if err != nil {
		return err
	}
	traffic, err := f.traffic.read()
	if err != nil {
		return err
	}

	t := newTrial(plain, traffic)
	r := &compareReport{Leaver: t.leaver.Name, nodes: plain.Len(), Algorithms: []result{}, trafficSummary: summarize(traffic, f.traffic.hottest, nil, nil)}
	for _, name := range f.algorithms {
		if result, err := t.run(ctx, list, algorithmNamed(name)); err != nil {
			r.Skipped = append(r.Skipped, skipped{algorithmNamed(name), err.Error()})
		} else {
			r.Algorithms = append(r.Algorithms, result)
		}
	}
	if len(r.Algorithms) == 0 {
		return fmt.Errorf("%s: %s", r.Skipped[0].Algorithm, r.Skipped[0].Reason)
	}
	if f.html != "" {
		if err := command.Write(f.html, func(w *bufio.Writer) error { return r.page().WriteHTML(w) }); err != nil || f.html == "-" {
			return err
		}
	}
	return f.report.Write(r)
}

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
