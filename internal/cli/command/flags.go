package command

import "github.com/spf13/cobra"

// Require marks flags that the command cannot do without.
func Require(cmd *cobra.Command, flags ...string) {
	for _, flag := range flags {
		cobra.CheckErr(cmd.MarkFlagRequired(flag))
	}
}
