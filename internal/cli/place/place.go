// Package place is hashloom place: which node owns a key, and what moves when
// the nodes change.
package place

import (
	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/internal/cli/command"
)

// Command returns the group of commands.
func Command() *cobra.Command {
	group := command.Group("place", "Which node owns this key?",
		locateCommand(), planCommand(), statsCommand(), compareCommand(), splitCommand())
	group.Long = `Which node owns this key?

A node file has one node a line, with # comments:

  name [weight] [zone=Z] [addr=A] [label=value...]

A weight of 0 drains the node. A .csv with those column names works too. So do
the output of CLUSTER NODES and, for ketama and twemproxy, a pool's lines
"host:port:weight alias".`
	return group
}
