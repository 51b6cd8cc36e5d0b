package social

import (
	"bufio"
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/cli/report"
	"github.com/hashloom/hashloom/internal/cli/social/socialfile"
	"github.com/hashloom/hashloom/internal/nodefile"
	"github.com/hashloom/hashloom/placement"
	"github.com/hashloom/hashloom/socialhash"
)

type balanceFlags struct {
	config                                  socialhash.BalanceConfig
	loads, previous                         []string
	nodes, assignment, table, moves, output string
}

func balanceCommand() *cobra.Command {
	var f balanceFlags
	cmd := &cobra.Command{
		Use:   "balance --nodes FILE --loads FILE [--previous FILE]",
		Short: "Put groups on nodes, by load",
		Long: `Print each group and its node, separated by a tab.

A file of loads has a group, its load and perhaps its size on each line, as loads
writes it. With a header it can have any dimensions, and the cost of a move:
"group,cpu,storage,cost". Several lines of one group are its history, oldest first.

A node's capacities are its labels that are named as the dimensions:

  cache-1 cpu=16 storage=2000

Where there are none, nodes take shares by their weights.`,
		Example: `  hashloom social balance --nodes nodes.txt --loads loads.tsv -o round1.tsv
  hashloom social balance --nodes nodes.txt --loads loads.tsv --previous round1.tsv \
      --assignment groups.tsv --table lookup.social -o round2.tsv`,
		Args: cobra.NoArgs,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.nodes, "nodes", "", "read the nodes from `FILE`")
	flags.StringArrayVar(&f.loads, "loads", nil, "read the groups' loads from `FILE`; repeat it for a history, oldest first")
	flags.StringArrayVar(&f.previous, "previous", nil, "start from the result in `FILE`; repeat it, oldest first, to keep groups from moving again")
	f.config.Tolerance = new(float64(socialhash.DefaultTolerance))
	command.ShareFlag(cmd, f.config.Tolerance, "tolerance", "let a node exceed its fair load by the share `P`")
	flags.StringVar(&f.moves, "moves", "", "list the moves in `FILE`: group, from, to, cost")
	flags.StringVar(&f.assignment, "assignment", "", "read objects and their groups from `FILE`, for --table")
	flags.StringVar(&f.table, "table", "", "write the lookup table to `FILE`")
	command.OutputFlag(cmd, &f.output)
	command.Require(cmd, "nodes", "loads")
	return cmd
}

func (f *balanceFlags) run(cmd *cobra.Command, _ []string) error {
	if (f.table == "") != (f.assignment == "") {
		return command.Usagef("--table and --assignment need each other")
	}
	if err := command.CheckFiles(slices.Concat(f.loads, f.previous, []string{f.nodes, f.assignment}), f.output, f.table, f.moves); err != nil {
		return err
	}
	list, err := nodefile.Read(f.nodes)
	if err == nil {
		_, err = list.Table(placement.Config{Algorithm: placement.Rendezvous}) // names the line of a bad node
	}
	if err != nil {
		return err
	}
	groups, a, err := f.readGroups()
	if err != nil {
		return err
	}
	plan, err := socialhash.Balance(cmd.Context(), list.Nodes, groups, f.config)
	if err != nil {
		return err
	}
	f.explain(cmd, plan, list.Nodes)
	return command.WriteTogether(func(outputs *command.Outputs) error {
		if err := cmp.Or(f.writeMoves(outputs, plan), f.writeTable(outputs, a, list.Nodes, plan)); err != nil {
			return err
		}
		return outputs.Write(f.output, func(w *bufio.Writer) error {
			for group, node := range plan.Owners {
				fmt.Fprintf(w, "%d\t%s\n", group, node)
			}
			return nil
		})
	})
}

// readGroups also completes the config. A group that has a node or objects and no loads is
// idle, and still needs a node.
func (f *balanceFlags) readGroups() (groups []socialhash.Group, a *socialhash.Assignment, err error) {
	loads, err := socialfile.ReadLoads(f.loads)
	if err != nil {
		return nil, nil, err
	}
	f.config.Dimensions = loads.Dimensions
	count := len(loads.Groups)
	for _, path := range f.previous {
		owners, err := socialfile.ReadOwners(path)
		if err != nil {
			return nil, nil, err
		}
		f.config.Previous, count = append(f.config.Previous, owners), max(len(loads.Groups), len(owners))
	}
	if f.assignment != "" {
		if a, err = socialfile.ReadAssignment(f.assignment); err != nil {
			return nil, nil, err
		} else if count = a.Groups(); len(loads.Groups) > count {
			return nil, nil, fmt.Errorf("the loads name group %d, but %s has only %s", len(loads.Groups)-1, f.assignment, report.Counted(count, "group"))
		}
	}
	return append(loads.Groups, make([]socialhash.Group, count-len(loads.Groups))...), a, nil
}

func (f *balanceFlags) explain(cmd *cobra.Command, plan *socialhash.Plan, nodes []placement.Node) {
	if labels := nodes[0].Labels; len(labels) > 0 && math.IsInf(slices.Min(plan.Nodes[0].Capacity), 1) {
		command.Notef(cmd, "the nodes have no capacities: the loads are %q, and the labels %q", f.config.Dimensions, slices.Sorted(maps.Keys(labels)))
	}
	if len(f.previous) > 0 {
		command.Notef(cmd, "%s of %s moved", report.Count(len(plan.Transfers)), report.Counted(len(plan.Owners), "group"))
	}
	if plan.Level {
		return
	}
	worst, text := 0.0, ""
	for _, node := range plan.Nodes {
		for d, load := range node.Forecast {
			if over := load / node.Bound[d]; over > worst {
				worst, text = over, fmt.Sprintf("%s has %.6g of %s, above its bound of %.6g", report.Printable(node.Name), load, report.Printable(f.config.Dimensions[d]), node.Bound[d])
			}
		}
	}
	command.Notef(cmd, "no node is over a capacity, but the groups are too large to level them: %s", text)
}

func (f *balanceFlags) writeMoves(outputs *command.Outputs, plan *socialhash.Plan) error {
	if f.moves == "" {
		return nil
	}
	return outputs.Write(f.moves, func(w *bufio.Writer) error {
		for _, t := range plan.Transfers {
			fmt.Fprintf(w, "%d\t%s\t%s\t%s\n", t.Group, t.From, t.To, strconv.FormatFloat(t.Cost, 'f', -1, 32))
		}
		return nil
	})
}

func (f *balanceFlags) writeTable(outputs *command.Outputs, a *socialhash.Assignment, nodes []placement.Node, plan *socialhash.Plan) error {
	if f.table == "" {
		return nil
	}
	table, err := socialhash.NewTable(a, nodes, plan.Owners)
	if err != nil {
		return err
	}
	return outputs.WriteRaw(f.table, func(w *bufio.Writer) error {
		_, err := table.WriteTo(w)
		return err
	})
}
