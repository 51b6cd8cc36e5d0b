package input

import (
	"fmt"
	"slices"
	"strings"
)

// Joined watches over inputs whose rows go into one output, under one header.
type Joined struct {
	first string   // the name of the first input
	shape []string // its header and separator, if it is a table
}

// Add refuses an input of another shape than the first. Table is nil for a list of
// lines. The result is the header's line to write, which only the first table has.
func (j *Joined) Add(file *File, table *Table) (header []byte, err error) {
	var shape []string
	if table != nil {
		shape, header = append(slices.Clip(table.Header), string(table.Separator())), AppendLine(nil, table.RawHeader)
	}
	if j.first == "" {
		j.first, j.shape = file.Name, shape
		return header, nil
	}
	if !slices.EqualFunc(j.shape, shape, strings.EqualFold) {
		return nil, fmt.Errorf("%s has other columns or another separator than %s, so their rows cannot go into one output", file.Name, j.first)
	}
	return nil, nil
}

// AppendLine appends a line, and a line end if it lacks one.
func AppendLine(dst, line []byte) []byte {
	if dst = append(dst, line...); line[len(line)-1] != '\n' {
		return append(dst, '\n')
	}
	return dst
}
