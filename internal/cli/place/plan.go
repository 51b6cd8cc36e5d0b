package place

import (
	"bufio"
	"cmp"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hashloom/hashloom/internal/cli/algorithm"
	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/cli/keyfile"
	"github.com/hashloom/hashloom/placement"
)

type planFlags struct {
	from, to          tableFlags
	traffic           trafficFlags
	report            command.ReportFlags
	replicas          int
	movedKeys, ranges string
}

func planCommand() *cobra.Command {
	var f planFlags
	cmd := &cobra.Command{
		Use:   "plan --from FILE --to FILE",
		Short: "Show what moves when the nodes or the algorithm change",
		Long: `Show the share of the keys that moves from one placement to another, the least
that had to, and who gives how much to whom.

Both sides take the algorithm and its options, unless a --to- twin says
otherwise. With another --to-algorithm, the new side has only --to- options.`,
		Example: `  hashloom place plan --from nodes.txt --to new-nodes.txt
  hashloom place plan --from nodes.txt --to new-nodes.txt --keys traffic.csv --moved-keys moves.tsv
  hashloom place plan --from nodes.txt --to nodes.txt --algorithm ketama --to-algorithm slots`,
		Args: cobra.NoArgs,
		RunE: f.run,
	}
	nodesFlag(cmd, &f.from.nodes, "from", "the node `FILE` before the change")
	nodesFlag(cmd, &f.to.nodes, "to", "the node `FILE` after it")
	algorithm.Register(cmd, &f.from.config)
	algorithm.Flags(&f.to.config).VisitAll(func(flag *pflag.Flag) {
		value, _ := pflag.UnquoteUsage(flag)
		flag.Usage = fmt.Sprintf("--%s `%s` after the change", flag.Name, value)
		flag.Name = "to-" + flag.Name
		cmd.Flags().AddFlag(flag)
	})
	cmd.Flag("to-algorithm").DefValue = ""
	algorithm.Complete(cmd, "to-algorithm")
	replicasFlag(cmd, &f.replicas, "count `N` copies of each key")
	f.traffic.register(cmd)
	cmd.Flags().StringVar(&f.movedKeys, "moved-keys", "", "write key, from and to for the keys that move to `FILE`; - prints them in place of the report")
	cmd.Flags().StringVar(&f.ranges, "ranges", "", "likewise first, last, from and to for the slots or hashes that move, to `FILE`")
	f.report.Register(cmd)
	return cmd
}

// inherit gives the new side the settings that it has no twin for.
func (f *planFlags) inherit(flags *pflag.FlagSet) (err error) {
	if flags.Changed("to-algorithm") && f.to.config.Algorithm != f.from.config.Algorithm {
		return nil
	}
	flags.Visit(func(flag *pflag.Flag) {
		if twin := flags.Lookup("to-" + flag.Name); twin != nil && !twin.Changed {
			err = cmp.Or(err, twin.Value.Set(flag.Value.String()))
		}
	})
	return err
}

func (f *planFlags) run(cmd *cobra.Command, _ []string) error {
	if f.movedKeys != "" && f.traffic.path == "" {
		return command.Usagef("--moved-keys needs the keys: add --keys")
	}
	inputs := []string{f.from.nodes, f.to.nodes, f.traffic.path}
	if err := cmp.Or(checkReplicas(f.replicas), command.CheckFiles(inputs, f.report.Output, f.movedKeys, f.ranges), f.inherit(cmd.Flags())); err != nil {
		return err
	}
	from, err := f.from.table(cmd, f.to.config.Algorithm)
	if err != nil {
		return err
	}
	to, err := f.to.table(cmd, f.from.config.Algorithm)
	if err != nil {
		return err
	}
	traffic, err := f.traffic.read()
	if err != nil {
		return err
	}
	plan, err := placement.NewPlan(cmd.Context(), from, to, placement.PlanConfig{Replicas: f.replicas, Traffic: traffic})
	if err != nil {
		return err
	}
	if f.ranges != "" && !plan.HasRanges {
		return fmt.Errorf("--ranges: from %s to %s, keys do not move in ranges; list them with --keys and --moved-keys",
			from.Config().Algorithm, to.Config().Algorithm)
	}
	if traffic == nil && from.Config().HashTag != to.Config().HashTag {
		command.Notef(cmd, "the figures leave out keys that hold a hash tag; add --keys to count them")
	}
	return command.WriteTogether(func(outputs *command.Outputs) error {
		if err := f.writeLists(outputs, plan); err != nil || f.report.Output == "" && (f.movedKeys == "-" || f.ranges == "-") {
			return err
		}
		return f.report.WriteAmong(outputs, newPlanReport(plan, from, to, f.replicas, traffic, f.traffic.hottest))
	})
}

func (f *planFlags) writeLists(outputs *command.Outputs, plan *placement.Plan) error {
	if f.movedKeys != "" {
		if err := outputs.Write(f.movedKeys, func(w *bufio.Writer) error { return writeMovedKeys(w, plan) }); err != nil {
			return err
		}
	}
	if f.ranges == "" {
		return nil
	}
	return outputs.Write(f.ranges, func(w *bufio.Writer) error {
		for move := range plan.Ranges() {
			fmt.Fprintf(w, "%d\t%d\t%s\t%s\n", move.First, move.Last, move.From, move.To)
		}
		return nil
	})
}

func writeMovedKeys(w *bufio.Writer, plan *placement.Plan) error {
	for move := range plan.Keys() {
		if err := keyfile.CheckOneLine(move.Key); err != nil {
			return err
		}
		for _, text := range [...]string{move.Key, "\t", move.From, "\t", move.To, "\n"} {
			w.WriteString(text)
		}
	}
	return nil
}
