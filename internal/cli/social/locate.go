package social

import (
	"errors"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/cli/keyfile"
	"github.com/hashloom/hashloom/socialhash"
)

type locateFlags struct {
	table string
	keys  keyfile.Locator
}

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
	f.keys.Register(cmd)
	command.Require(cmd, "table")
	return cmd
}

func (f *locateFlags) run(cmd *cobra.Command, keys []string) error {
	if err := f.keys.Choose(keys, f.table); err != nil {
		return err
	}
	table, err := socialhash.Open(f.table)
	if err != nil {
		return err
	}
	answer := func(line []byte, key string) []byte {
		group, known := table.Group(key)
		line = strconv.AppendInt(append(line, '\t'), int64(group), 10)
		if line = append(append(line, '\t'), table.Owner(group).Name...); known {
			return append(line, "\tknown"...)
		}
		return append(line, "\thashed"...)
	}
	err = f.keys.Write(cmd.Context(), []string{"group", "node", "source"}, func() keyfile.Answer { return answer })
	return errors.Join(err, table.Close())
}
