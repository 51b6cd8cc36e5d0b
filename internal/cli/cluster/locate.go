package cluster

import (
	"bufio"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/cli/connect"
	"github.com/hashloom/hashloom/internal/cli/place"
	"github.com/hashloom/hashloom/internal/input"
)

type locateFlags struct {
	service      connect.Flags
	lister       place.Lister
	keys, output string
}

func locateCommand() *cobra.Command {
	var f locateFlags
	cmd := &cobra.Command{
		Use:   "locate --table NAME [--keys FILE | KEY...]",
		Short: "Print the node that owns each key now",
		Long: `Print each key and the node that owns it, separated by a tab. The table is read
once, so all the answers are of one version.

With no keys and no --keys, read one key a line from standard input.`,
		Example: "  hashloom cluster locate --table carts user:17 user:18",
		RunE:    f.run,
	}
	f.service.Register(cmd)
	cmd.Flags().StringVar(&f.keys, "keys", "", "read the keys from `FILE`")
	cmd.Flags().IntVar(&f.lister.Replicas, "replicas", 1, "print the first `N` nodes for each key, the owner first")
	command.OutputFlag(cmd, &f.output)
	command.Require(cmd, "table")
	return cmd
}

func (f *locateFlags) run(cmd *cobra.Command, keys []string) error {
	switch {
	case f.lister.Replicas < 1:
		return command.Usagef("--replicas must be at least 1, not %d", f.lister.Replicas)
	case len(keys) > 0 && f.keys != "":
		return command.Usagef("give keys as arguments or with --keys, not both")
	case f.keys == "" && (len(keys) == 0 || len(keys) == 1 && keys[0] == input.Stdin):
		f.keys, keys = input.Stdin, nil
	}
	if err := command.CheckDistinct(f.output, f.keys); err != nil {
		return err
	}
	client, err := f.service.Client(connect.Logger())
	if err != nil {
		return err
	}
	table, err := client.Get(cmd.Context(), f.service.Table)
	if err != nil {
		return err
	}
	if f.lister.Table, err = table.Build(); err != nil {
		return fmt.Errorf("table %q: %w", f.service.Table, err)
	}
	return command.Write(f.output, func(w *bufio.Writer) error {
		if len(keys) > 0 {
			return f.lister.Keys(w, keys)
		}
		return input.With(f.keys, func(file *input.File) error {
			if file.IsTable() {
				return f.listRows(w, file)
			}
			return f.lister.Lines(cmd.Context(), w, file)
		})
	})
}

func (f *locateFlags) listRows(w *bufio.Writer, file *input.File) error {
	rows, err := file.Table(input.Named("key", "keys"))
	if err != nil {
		return err
	}
	w.WriteString("key\tnode")
	for i := 1; i < len(f.lister.Table.Replicas(nil, "", f.lister.Replicas)); i++ {
		fmt.Fprintf(w, "\tnode%d", i+1)
	}
	w.WriteByte('\n')
	return rows.Each(func() error {
		if err := f.lister.Keys(w, []string{rows.Cell(0)}); err != nil {
			return rows.At(err)
		}
		return nil
	})
}
