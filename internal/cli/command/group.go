package command

import (
	"strings"

	"github.com/spf13/cobra"
)

// Group returns a command that only holds others.
func Group(name, short string, commands ...*cobra.Command) *cobra.Command {
	group := &cobra.Command{
		Use:                        name,
		Short:                      short,
		Args:                       cobra.ArbitraryArgs,
		SuggestionsMinimumDistance: 2,
		// The flags belong to the misspelt command, which is the fault to report.
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return Usagef("choose a command\n\n%s", strings.TrimSpace(cmd.UsageString()))
			}
			if similar := cmd.SuggestionsFor(args[0]); len(similar) > 0 {
				return Usagef("unknown command %q; did you mean %s?", args[0], strings.Join(similar, " or "))
			}
			return Usagef("unknown command %q", args[0])
		},
	}
	group.AddCommand(commands...)
	return group
}
