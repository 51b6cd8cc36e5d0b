package command

import (
	"context"

	"github.com/spf13/cobra"
)

const gracefulMark = "graceful"

// Graceful marks a command that runs until it is told to stop. The first signal
// ends its context and leaves the exit to it; a second one ends the process.
func Graceful(cmd *cobra.Command) *cobra.Command {
	cmd.Annotations = map[string]string{gracefulMark: "true"}
	return cmd
}

// gracefulStop returns what ends the context of a graceful command, or nil.
func gracefulStop(cmd *cobra.Command) func() {
	if cmd.Annotations[gracefulMark] == "" {
		return nil
	}
	ctx, stop := context.WithCancel(cmd.Context())
	cmd.SetContext(ctx)
	return stop
}
