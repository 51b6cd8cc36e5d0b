// Package cli is the hashloom command. Each group of commands has a package
// below it, which turns flags into a library call and the result into output.
package cli

import (
	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/internal/cli/chunk"
	"github.com/hashloom/hashloom/internal/cli/cluster"
	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/cli/delta"
	"github.com/hashloom/hashloom/internal/cli/filter"
	"github.com/hashloom/hashloom/internal/cli/geo"
	"github.com/hashloom/hashloom/internal/cli/place"
	"github.com/hashloom/hashloom/internal/cli/search"
	"github.com/hashloom/hashloom/internal/cli/similar"
	"github.com/hashloom/hashloom/internal/cli/social"
	"github.com/hashloom/hashloom/internal/cli/uniq"
)

// Main runs the command on the program's arguments and returns its exit code.
func Main() int { return command.Run(Command()) }

// Command returns hashloom with all its commands.
func Command() *cobra.Command {
	cobra.EnableCommandSorting = false // the main job comes first
	return command.Group("hashloom", "The hashing that distributed systems run on",
		place.Command(),
		cluster.Command(),
		social.Command(),
		filter.Command(),
		uniq.Command(),
		search.Command(),
		chunk.Command(),
		delta.Command(),
		similar.Command(),
		geo.Command(),
	)
}
