package social

import (
	"bufio"
	"errors"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/input"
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

func (f *locateFlags) run(cmd *cobra.Command, keys []string) (err error) {
	if keys, f.keys, err = command.KeySource(keys, f.keys); err != nil {
		return err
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
			return command.AnswerKeys(cmd.Context(), w, file, func(out, block []byte) []byte {
				for key := range command.Keys(block) {
					out = appendLocation(out, table, key)
				}
				return out
			})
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
	if err := command.CheckOneLine(key); err != nil {
		return err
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
