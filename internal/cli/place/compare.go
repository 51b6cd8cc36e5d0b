package place

import (
	"bufio"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/internal/cli/algorithm"
	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/nodefile"
	"github.com/hashloom/hashloom/placement"
)

type compareFlags struct {
	nodes      string
	algorithms []string
	traffic    trafficFlags
	report     command.PageFlags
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
  hashloom place compare --nodes nodes.txt --keys traffic.csv --html report.html
  hashloom place compare --nodes nodes.txt --algorithm ketama,slots`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd.Context()) },
	}
	nodesFlag(cmd, &f.nodes, "nodes", "read the nodes from `FILE`")
	cmd.Flags().StringSliceVar(&f.algorithms, "algorithm", nil, "compare these `NAMES`, separated by commas, or all (default hashloom's own six)")
	algorithm.Complete(cmd, "algorithm")
	f.traffic.register(cmd)
	f.report.Register(cmd)
	return cmd
}

func (f *compareFlags) run(ctx context.Context) error {
	if err := command.CheckFiles([]string{f.nodes, f.traffic.path}, f.report.Output, f.report.HTML); err != nil {
		return err
	}
	algorithms, err := chooseAlgorithms(f.algorithms)
	if err != nil {
		return err
	}
	list, err := nodefile.Read(f.nodes, algorithms...)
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
	for _, a := range algorithms {
		if result, err := t.run(ctx, list, a); err != nil {
			r.Skipped = append(r.Skipped, skipped{a, err.Error()})
		} else {
			r.Algorithms = append(r.Algorithms, result)
		}
	}
	if len(r.Algorithms) == 0 {
		return fmt.Errorf("%s: %s", r.Skipped[0].Algorithm, r.Skipped[0].Reason)
	}
	return f.report.Write(r, func(w *bufio.Writer) error { return r.page().WriteHTML(w) })
}

func chooseAlgorithms(names []string) (chosen []placement.Algorithm, err error) {
	all := placement.Algorithms()
	if len(names) == 0 {
		return slices.DeleteFunc(all, placement.Algorithm.IsProfile), nil
	}
	for _, name := range names {
		switch a := algorithm.Named(name); {
		case a == "all":
			return all, nil
		case !slices.Contains(all, a):
			return nil, command.Usagef("unknown algorithm %q; choose from all, %s", name, strings.Join(algorithm.Names(), ", "))
		default:
			chosen = append(chosen, a)
		}
	}
	return chosen, nil
}
