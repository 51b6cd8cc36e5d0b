package geo

import (
	"bufio"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/internal/cli/command"
)

type neighborsFlags struct {
	grid       gridFlags
	directions bool
	output     string
}

func neighborsCommand() *cobra.Command {
	var f neighborsFlags
	cmd := &cobra.Command{
		Use:     "neighbors HASH",
		Aliases: []string{"neighbours"},
		Short:   "Print the cells round a cell",
		Long: `Print the cells round a cell, one a line. Geohashes go clockwise from the north,
and there are none beyond a pole. S2 cells go in order of ID.`,
		Example: `  hashloom geo neighbors --directions u4pru
  hashloom geo neighbors --cell s2 464f493`,
		Args: cobra.ExactArgs(1),
		RunE: f.run,
	}
	f.grid.register(cmd, "geohash", "s2")
	cmd.Flags().BoolVar(&f.directions, "directions", false, "follow each geohash with its direction")
	command.OutputFlag(cmd, &f.output)
	return cmd
}

func (f *neighborsFlags) run(cmd *cobra.Command, args []string) error {
	g, err := f.grid.grid(cmd)
	if err != nil {
		return err
	}
	neighbors, err := g.neighbors(args[0])
	if err != nil {
		return err
	}
	if f.directions && neighbors[0].direction == "" {
		return command.Usagef("--directions: these cells do not follow the compass")
	}
	return command.Write(f.output, func(w *bufio.Writer) error {
		for _, n := range neighbors {
			if f.directions {
				n.name += "\t" + n.direction
			}
			w.WriteString(n.name + "\n")
		}
		return nil
	})
}
