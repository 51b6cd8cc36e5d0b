package place

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/internal/input"
	"github.com/hashloom/hashloom/placement"
)

// The columns of a table of keys.
const (
	keyColumn = iota
	requestsColumn
	bytesColumn
)

// columnFlag names the column that holds the keys, and so says that the input is
// a table whatever its extension.
type columnFlag string

func (c *columnFlag) register(cmd *cobra.Command) {
	cmd.Flags().StringVar((*string)(c), "column", "", "the input is a CSV with the keys in column `NAME` (default for .csv and .tsv: key)")
}

func (c *columnFlag) wanted() input.Column {
	if *c == "" {
		return input.Named("key", "keys")
	}
	return input.Named(string(*c))
}

func (c *columnFlag) isTable(f *input.File) bool { return *c != "" || f.IsTable() }

// trafficFlags name real traffic to judge a placement by.
type trafficFlags struct {
	path    string
	column  columnFlag
	hottest int
}

func (f *trafficFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.path, "keys", "", "use the traffic in `FILE`: a key a line, or a CSV of key, bytes and requests")
	f.column.register(cmd)
	cmd.Flags().IntVar(&f.hottest, "hottest", 5, "list the `N` hottest keys of the traffic")
}

// read returns nil if no traffic was named.
func (f *trafficFlags) read() (*placement.Traffic, error) {
	if f.path == "" {
		return nil, nil
	}
	traffic := new(placement.Traffic)
	columns := []input.Column{
		keyColumn:      f.column.wanted(),
		requestsColumn: input.Optional("requests", "request count", "hits", "count"),
		bytesColumn:    input.Optional("bytes", "size"),
	}
	return traffic, input.With(f.path, func(file *input.File) error {
		hasHeader, err := file.HasHeader(columns...)
		switch {
		case err != nil:
		case hasHeader || f.column.isTable(file):
			err = addRows(traffic, file, columns)
		default:
			err = addLines(traffic, file)
		}
		if err == nil && traffic.Total().Keys == 0 {
			return fmt.Errorf("%s: there are no keys", file.Name)
		}
		return err
	})
}

func addLines(traffic *placement.Traffic, file *input.File) error {
	return file.AsList().EachLine(func(line []byte, number int) error {
		if key := input.Key(line); len(key) > 0 {
			if err := traffic.AddBytes(key, 1, 0); err != nil {
				return file.At(number, err)
			}
		}
		return nil
	})
}

func addRows(traffic *placement.Traffic, file *input.File, columns []input.Column) error {
	table, err := file.Table(columns...)
	if err != nil {
		return err
	}
	return table.Each(func() error {
		requests, err := table.Whole(requestsColumn, 1)
		if err != nil {
			return err
		}
		bytes, err := table.Whole(bytesColumn, 0)
		if err != nil {
			return err
		}
		if sum := traffic.Total(); sum.Keys > 1 && (requests == sum.Requests || bytes == sum.Bytes && bytes > 0) {
			if err := table.CheckNotTotal(keyColumn); err != nil {
				return err
			}
		}
		if table.Cell(keyColumn) == "" {
			return table.At(errors.New("the key is empty"))
		}
		if err := traffic.Add(table.Cell(keyColumn), requests, bytes); err != nil {
			return table.At(err)
		}
		return nil
	})
}
