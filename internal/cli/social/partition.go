package social

import (
	"bufio"
	"fmt"
	"runtime/debug"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/cli/report"
	"github.com/hashloom/hashloom/internal/cli/social/socialfile"
	"github.com/hashloom/hashloom/socialhash"
)

type partitionFlags struct {
	workloadFlags
	config                  socialhash.Config
	maxMoved                float64
	previous, moves, output string
}

func partitionCommand() *cobra.Command {
	var f partitionFlags
	cmd := &cobra.Command{
		Use:   "partition --groups K [GRAPH]",
		Short: "Put objects into groups, related ones together",
		Long:  "Print each object of a graph or access log and its group, separated by a tab.",
		Example: `  hashloom social partition --groups 64 -o groups.tsv friends.csv.gz
  hashloom social partition --groups 64 --format pairs --previous groups.tsv --moves moves.tsv today.csv`,
		RunE: f.run,
	}
	f.register(cmd)
	flags := cmd.Flags()
	flags.IntVar(&f.config.Groups, "groups", 0, "make `K` groups, numbered from 0")
	f.config.Objective, f.config.Imbalance = socialhash.Fanout, new(float64(socialhash.DefaultImbalance))
	command.ChoiceFlag(cmd, &f.config.Objective, "objective", "keep low `WHAT`, the groups that a query touches or the links between groups", socialhash.Fanout, socialhash.Cut)
	command.ShareFlag(cmd, f.config.Imbalance, "imbalance", "let a group outweigh the mean by the share `P`")
	flags.Uint64Var(&f.config.Seed, "seed", 0, "another `N` gives another result")
	flags.StringVar(&f.previous, "previous", "", "start from the assignment in `FILE`, and move few objects")
	command.ShareFlag(cmd, &f.maxMoved, "max-moved", "move at most the share `P` of the previous objects (default 0.02, beside those that must)")
	flags.StringVar(&f.moves, "moves", "", "list the moves in `FILE`: object, from, to, and moved or new")
	command.OutputFlag(cmd, &f.output)
	command.Require(cmd, "groups")
	return cmd
}

func (f *partitionFlags) run(cmd *cobra.Command, args []string) error {
	f.config.MaxMoved = ifGiven(cmd, "max-moved", &f.maxMoved)
	if err := f.config.Validate(); err != nil {
		return command.Usagef("%v", err)
	} else if f.previous == "" && (f.moves != "" || f.config.MaxMoved != nil) {
		return command.Usagef("--moves and --max-moved need --previous")
	}
	path, err := f.check(cmd, args, f.previous, f.output, f.moves)
	if err == nil && f.previous != "" {
		f.config.Previous, err = socialfile.ReadAssignment(f.previous)
	}
	if err != nil {
		return err
	}
	w, err := f.reader.Read(cmd.Context(), path)
	if err != nil {
		return err
	}
	if w.Edges() > 1_000_000 {
		debug.SetGCPercent(30) // the heap is a few arrays without pointers, so collecting it costs little
	}
	a, err := socialhash.Partition(cmd.Context(), w, f.config)
	if err != nil {
		return err
	}
	return command.WriteTogether(func(outputs *command.Outputs) error {
		err := outputs.Write(f.output, func(w *bufio.Writer) error {
			for key, group := range a.All() {
				line := append(append(w.AvailableBuffer(), key...), '\t')
				w.Write(append(strconv.AppendInt(line, int64(group), 10), '\n'))
			}
			return nil
		})
		if err != nil || f.previous == "" {
			return err
		}
		return f.reportMoves(cmd, outputs, a)
	})
}

func (f *partitionFlags) reportMoves(cmd *cobra.Command, outputs *command.Outputs, a *socialhash.Assignment) error {
	previous, moved := f.config.Previous, 0
	for move := range a.Moves(previous) {
		if !move.New {
			moved++
		}
	}
	command.Notef(cmd, "%s of %s moved (%s); %s new", report.Count(moved), report.Counted(previous.Len(), "object"),
		report.Percent(float64(moved)/float64(previous.Len())), report.Count(a.Len()-previous.Len()))
	if f.moves == "" {
		return nil
	}
	return outputs.Write(f.moves, func(w *bufio.Writer) error {
		for move := range a.Moves(previous) {
			kind := "moved"
			if move.New {
				kind = "new"
			}
			fmt.Fprintf(w, "%s\t%d\t%d\t%s\n", move.Key, move.From, move.To, kind)
		}
		return nil
	})
}
