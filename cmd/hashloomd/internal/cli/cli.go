// Package cli is the hashloomd command: flags in, a running server out.
package cli

import (
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/cli/connect"
)

// Main runs the command on the program's arguments and returns its exit code.
func Main() int { return command.Run(Command()) }

// Command returns hashloomd with all its commands.
func Command() *cobra.Command {
	return command.Group("hashloomd", "Live placement tables, and a proxy that routes by them",
		serveCommand(), proxyCommand(), demoCommand())
}

type logFlag bool

func (f *logFlag) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar((*bool)(f), "log-json", false, "log as JSON")
}

func (f *logFlag) logger() *slog.Logger {
	if *f {
		return slog.New(slog.NewJSONHandler(os.Stderr, nil))
	}
	return connect.Logger()
}
