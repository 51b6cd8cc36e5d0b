package geo

import (
	"bufio"
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/geohash"
	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/input"
)

type encodeFlags struct {
	grid    gridFlags
	columns columnFlags
	output  string
}

func encodeCommand() *cobra.Command {
	var f encodeFlags
	cmd := &cobra.Command{
		Use:   "encode (LAT LON | FILE)",
		Short: "Print the cell of a point, or add a column of cells to a CSV",
		Example: `  hashloom geo encode --precision 7 -33.86 151.21
  hashloom geo encode --cell s2 --precision 12 places.csv -o cells.csv`,
		Args: cobra.MaximumNArgs(2),
		RunE: f.run,
	}
	command.TakesNumbers(cmd)
	f.grid.register(cmd, "geohash", "s2", "redis")
	f.grid.registerPrecision(cmd, "the finest")
	f.columns.register(cmd)
	command.OutputFlag(cmd, &f.output)
	return cmd
}

func (f *encodeFlags) run(cmd *cobra.Command, args []string) error {
	c, err := f.grid.codec(cmd)
	if err != nil {
		return err
	}
	if len(args) == 2 {
		args = []string{strings.TrimSuffix(args[0], ",") + ";" + args[1]}
	} else if len(args) == 0 || strings.Trim(args[0], " +-.,;0123456789") != "" || args[0] == input.Stdin {
		return command.Write(f.output, func(w *bufio.Writer) error {
			return input.Each(command.OrStdin(args), func(file *input.File) error { return f.addColumn(w, c, file) })
		})
	}
	p, err := parseLatLon(args[0])
	if err != nil {
		return err
	}
	name, err := c.encode(nil, p)
	if err != nil {
		return err
	}
	return command.Write(f.output, func(w *bufio.Writer) error {
		_, err := w.Write(append(name, '\n'))
		return err
	})
}

// addColumn leaves each row as it is, up to its line end.
func (f *encodeFlags) addColumn(w *bufio.Writer, c codec, file *input.File) error {
	table, err := f.columns.open(file)
	if err != nil {
		return err
	}
	heading := f.grid.kind
	for slices.ContainsFunc(table.Header, func(taken string) bool { return strings.EqualFold(taken, heading) }) {
		heading += "_new"
	}
	header, separator := input.Key(table.RawHeader), string(table.Separator())
	lineEnd := cmp.Or(string(table.RawHeader[len(header):]), "\n")
	w.WriteString(string(header) + separator + heading + lineEnd)

	var row []byte
	return table.each(func(p geohash.Point) (err error) {
		row = append(row[:0], input.Key(table.Raw())...)
		surplus := len(table.Cells()) - len(table.Header)
		for ; surplus > 0; surplus-- { // they are empty
			row = row[:bytes.LastIndex(row, []byte(separator))]
		}
		for ; surplus <= 0; surplus++ {
			row = append(row, separator...)
		}
		if row, err = c.encode(row, p); err != nil {
			return table.At(err)
		}
		row = append(row, lineEnd...)
		_, err = w.Write(row)
		return err
	})
}
