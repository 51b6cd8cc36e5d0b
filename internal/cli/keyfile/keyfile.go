// Package keyfile reads keys from lists and tables, in the same way for every command.
package keyfile

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/internal/input"
)

// The columns of a table of keys.
const (
	keyColumn = iota
	requestsColumn
	bytesColumn
)

// A Column is the value of --column. It names the column that holds the keys, and so
// says that the input is a table whatever its extension.
type Column string

// Register adds the flag.
func (c *Column) Register(cmd *cobra.Command) {
	cmd.Flags().StringVar((*string)(c), "column", "", "the input is a CSV with the keys in column `NAME` (default for .csv and .tsv: key)")
}

func (c Column) columns() []input.Column {
	key := input.Named("key", "keys", "object")
	if c != "" {
		key = input.Named(string(c))
	}
	return []input.Column{
		keyColumn:      key,
		requestsColumn: input.Optional("requests", "request count", "hits", "count"),
		bytesColumn:    input.Optional("bytes", "size"),
	}
}

// Table returns the file as a table, or nil if it has a key a line. It can be used on a live stream.
func (c Column) Table(file *input.File) (*input.Table, error) {
	return c.table(file, file.StartsWithHeader)
}

func (c Column) table(file *input.File, hasHeader func(...input.Column) (bool, error)) (*input.Table, error) {
	if c == "" && !file.IsTable() {
		if isTable, err := hasHeader(c.columns()...); !isTable || err != nil {
			return nil, err
		}
	}
	table, err := file.Table(c.columns()...)
	if c == "" && errors.Is(err, input.ErrNoHeader) {
		err = fmt.Errorf("%w; name the column with --column, or pipe the file in to take whole lines as keys", err)
	}
	return table, err
}

// Key returns the key of a table's row.
func Key(table *input.Table) string { return table.Cell(keyColumn) }
