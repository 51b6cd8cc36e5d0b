package social

import (
	"bufio"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/internal/cli/command"
)

func loadsCommand() *cobra.Command {
	var (
		f      scoredFlags
		output string
	)
	cmd := &cobra.Command{
		Use:   "loads --assignment FILE [LOG]",
		Short: "Print the load that a log puts on each group",
		Long: `Print each group, its load and its size, separated by tabs, for balance to read.

The load is the number of queries that touch the group, and the size is the weight
of its objects. Append each period's lines to one file to build up a history.`,
		Example: "  hashloom social loads --assignment groups.tsv --format pairs last-hour.csv >> loads.tsv",
		RunE: func(cmd *cobra.Command, args []string) error {
			_, score, err := f.score(cmd, args, output)
			if err != nil {
				return err
			}
			return command.Write(output, func(w *bufio.Writer) error {
				for group, load := range score.Loads {
					fmt.Fprintf(w, "%d\t%d\t%d\n", group, load.Requests, load.Size)
				}
				return nil
			})
		},
	}
	f.register(cmd)
	command.OutputFlag(cmd, &output)
	return cmd
}
