// Package geo is hashloom geo: the cells of places, and what is near a point.
package geo

import (
	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/internal/cli/command"
)

// Command returns the group of commands.
func Command() *cobra.Command {
	return command.Group("geo", "What is near this point?",
		encodeCommand(), decodeCommand(), neighborsCommand(), coverCommand(), nearCommand())
}
