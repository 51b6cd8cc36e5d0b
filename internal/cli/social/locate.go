package social

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/input"
	"github.com/hashloom/hashloom/internal/parallel"
	"github.com/hashloom/hashloom/internal/view"
	"github.com/hashloom/hashloom/socialhash"
)

type locateFlags struct{ table, keys, output string }

func locateCommand() *cobra.Command {
	var f locateFlags
	cmd := &cobra.Command{
		Use:   "locate --table FILE [--keys FILE | KEY...]",
		Short: "Print the group and node of each key",
		Long: `Print each key, its group, its node, and "known" or "hashed", separated by tabs.
A key that the table lacks has a hashed group, which is stable.

With no keys and no --keys, read one key a line from standard input.`,
		Example: "  hashloom social locate --table lookup.social user:17 user:18",
		RunE:    f.run,
	}
	cmd.Flags().StringVar(&f.table, "table", "", "use the table in `FILE`, as balance writes it")
	cmd.Flags().StringVar(&f.keys, "keys", "", "read the keys from `FILE`")
	command.OutputFlag(cmd, &f.output)
	command.Require(cmd, "table")
	return cmd
}

func (f *locateFlags) run(cmd *cobra.Command, keys []string) error {
	switch {
	case len(keys) > 0 && f.keys != "":
		return command.Usagef("give keys as arguments or with --keys, not both")
	case f.keys == "" && (len(keys) == 0 || len(keys) == 1 && keys[0] == input.Stdin):
		f.keys, keys = input.Stdin, nil
	}
	if err := command.CheckFiles([]string{f.table, f.keys}, f.output); err != nil {
		return err
	}
	table, err := socialhash.Open(f.table)
	if err != nil {
		return err
	}
	return errors.Join(command.Write(f.output, func(w *bufio.Writer) error {
		for _, key := range keys {
			if err := writeLocation(w, table, key); err != nil {
				return err
			}
		}
		if len(keys) > 0 {
			return nil
		}
		return input.With(f.keys, func(file *input.File) error {
			if file.IsTable() {
				return locateRows(w, table, file)
			}
			return locateLines(cmd.Context(), w, table, file.AsList())
		})
	}), table.Close())
}

func appendLocation(line []byte, table *socialhash.Table, key string) []byte {
	group, known := table.Group(key)
	line = strconv.AppendInt(append(append(line, key...), '\t'), int64(group), 10)
	if line = append(append(line, '\t'), table.Owner(group).Name...); known {
		return append(line, "\tknown\n"...)
	}
	return append(line, "\thashed\n"...)
}

func writeLocation(w *bufio.Writer, table *socialhash.Table, key string) error {
	if strings.Contains(key, "\n") {
		return fmt.Errorf("the key %.80q has a line break, which a line of output cannot hold", key)
	}
	_, err := w.Write(appendLocation(w.AvailableBuffer(), table, key))
	return err
}

func locateRows(w *bufio.Writer, table *socialhash.Table, file *input.File) error {
	rows, err := file.Table(input.Named("key", "keys", "object"))
	if err != nil {
		return err
	}
	w.WriteString("key\tgroup\tnode\tsource\n")
	return rows.Each(func() error { return writeLocation(w, table, rows.Text(0)) })
}

// locateLines answers all that it has read before it waits for more, so it can sit in a pipe.
func locateLines(ctx context.Context, w *bufio.Writer, table *socialhash.Table, file *input.File) error {
	type block struct{ in, out []byte }
	return parallel.Pipeline(ctx, func(b *block) (err error) {
		b.in, err = file.AsList().Block(b.in)
		return err
	}, func(b *block) error {
		b.out = b.out[:0]
		for line := range bytes.Lines(b.in) {
			if key := input.Key(line); len(key) > 0 {
				b.out = appendLocation(b.out, table, view.String(key))
			}
		}
		return nil
	}, func(b *block) error {
		w.Write(b.out)
		return w.Flush()
	})
}
