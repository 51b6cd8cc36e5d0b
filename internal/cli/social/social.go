// Package social is hashloom social: keeping related keys on one node, and the nodes level.
package social

import (
	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/internal/cli/command"
)

// Command returns the group of commands.
func Command() *cobra.Command {
	group := command.Group("social", "Which node owns this key, keeping related keys together?",
		partitionCommand(), scoreCommand(), loadsCommand(), balanceCommand(), locateCommand())
	group.Long = `Which node owns this key, keeping related keys together?

Keys are placed in two steps. Partition puts them into groups by a graph or an
access log, and is run rarely. Balance puts the groups on nodes by their load,
and is run often.`
	return group
}
