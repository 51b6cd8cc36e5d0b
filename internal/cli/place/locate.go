package place

import (
	"bufio"
	"cmp"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/input"
)

type locateFlags struct {
	tableFlags
	keys, output string
	column       columnFlag
	replicas     int
	slot         bool
}

func locateCommand() *cobra.Command {
	var f locateFlags
	cmd := &cobra.Command{
		Use:   "locate --nodes FILE [--keys FILE | KEY...]",
		Short: "Print the node that owns each key",
		Long: `Print each key and the node that owns it, separated by a tab.

With no keys and no --keys, read one key a line from standard input.`,
		Example: `  hashloom place locate --nodes nodes.txt user:17 user:18
  hashloom place locate --nodes nodes.txt --replicas 3 --keys keys.txt.gz
  redis-cli cluster nodes | hashloom place locate --algorithm redis-cluster --nodes - --slot user:17`,
		RunE: f.run,
	}
	f.register(cmd)
	cmd.Flags().StringVar(&f.keys, "keys", "", "read the keys from `FILE`")
	f.column.register(cmd)
	replicasFlag(cmd, &f.replicas, "print the first `N` nodes for each key, the owner first")
	cmd.Flags().BoolVar(&f.slot, "slot", false, "print the key's slot after its nodes")
	command.OutputFlag(cmd, &f.output)
	return cmd
}

func (f *locateFlags) run(cmd *cobra.Command, keys []string) error {
	switch {
	case len(keys) > 0 && f.keys != "":
		return command.Usagef("give keys as arguments or with --keys, not both")
	case f.keys == "" && (len(keys) == 0 || len(keys) == 1 && keys[0] == input.Stdin):
		f.keys, keys = input.Stdin, nil
	}
	if err := cmp.Or(checkReplicas(f.replicas), command.CheckFiles([]string{f.nodes, f.keys}, f.output)); err != nil {
		return err
	}
	table, err := f.table(cmd)
	if err != nil {
		return err
	}
	if _, hasSlots := table.Slot(""); f.slot && !hasSlots {
		return command.Usagef("--slot: %s has no slots", table.Config().Algorithm)
	}
	l := Lister{Table: table, Replicas: f.replicas, Slot: f.slot}
	return command.Write(f.output, func(w *bufio.Writer) error {
		if len(keys) > 0 {
			return l.Keys(w, keys)
		}
		return input.With(f.keys, func(file *input.File) error {
			if f.column.isTable(file) {
				return l.rows(w, file, f.column.wanted())
			}
			return l.Lines(cmd.Context(), w, file)
		})
	})
}
