package geo

import (
	"bufio"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/input"
)

type decodeFlags struct {
	grid   gridFlags
	box    bool
	output string
}

func decodeCommand() *cobra.Command {
	var f decodeFlags
	cmd := &cobra.Command{
		Use:   "decode HASH...",
		Short: "Print the latitude and longitude of a cell's centre",
		Long: `Print the latitude and longitude of each cell's centre.

With no hashes, read one a line from standard input.`,
		Example: `  hashloom geo decode --box u4pru
  hashloom geo decode --cell redis 3681059750050666`,
		RunE: f.run,
	}
	f.grid.register(cmd, "geohash", "s2", "redis")
	cmd.Flags().BoolVar(&f.box, "box", false, "also print the cell's south, west, north and east")
	command.OutputFlag(cmd, &f.output)
	return cmd
}

func (f *decodeFlags) run(cmd *cobra.Command, names []string) error {
	c, err := f.grid.codec(cmd)
	if f.box {
		c, err = f.grid.grid(cmd)
	}
	if err != nil {
		return err
	}
	return command.Write(f.output, func(w *bufio.Writer) error {
		if len(names) == 0 || len(names) == 1 && names[0] == input.Stdin {
			return input.With(input.Stdin, func(file *input.File) error { return f.writeLines(w, c, file) })
		}
		for _, name := range names {
			if err := f.write(w, c, name); err != nil {
				return err
			}
		}
		return nil
	})
}

func (f *decodeFlags) writeLines(w *bufio.Writer, c codec, file *input.File) error {
	return file.EachLine(func(line []byte, number int) error {
		if name := strings.TrimSpace(string(line)); name != "" {
			if err := f.write(w, c, name); err != nil {
				return file.At(number, err)
			}
		}
		return nil
	})
}

func (f *decodeFlags) write(w *bufio.Writer, c codec, name string) error {
	centre, err := c.decode(name)
	if err != nil {
		return err
	}
	row := appendDegrees(w.AvailableBuffer(), centre.Lat, centre.Lon)
	if f.box {
		box, _ := c.(grid).box(name) // it has just been decoded
		row = appendDegrees(row, box.South, box.West, box.North, box.East)
	}
	_, err = w.Write(command.EndRow(row))
	return err
}
