// Package cluster is hashloom cluster: the tables of a running hashloomd.
package cluster

import (
	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/internal/cli/command"
)

// Command returns the group of commands.
func Command() *cobra.Command {
	group := command.Group("cluster", "Which node owns this key, while nodes come and go?",
		joinCommand(), locateCommand(), statusCommand(), drainCommand())
	group.Long = `Which node owns this key, while nodes come and go?

These commands talk to a daemon. Start one with: hashloomd serve`
	return group
}
