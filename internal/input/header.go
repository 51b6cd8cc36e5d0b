package input

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
)

// Limits on the search for a header.
const (
	maxHeaderBytes = 1 << 20
	maxTitleLines  = 100
)

// A Column is one that the caller wants from a table.
type Column struct {
	// Names are what the header may call it, the usual one first. Letter case,
	// spaces and the marks - _ . : do not count.
	Names    []string
	Optional bool
}

// Named returns a column that must be there.
func Named(names ...string) Column { return Column{Names: names} }

// Optional returns a column that may be missing.
func Optional(names ...string) Column { return Column{Names: names, Optional: true} }

// A header is one reading of a line as a table's header.
type header struct {
	cells        []string
	separator    rune
	offset, line int   // the bytes and lines before it
	places       []int // by wanted column, its index or absent
	matched      int
}

const absent = -1

// ErrNoHeader is the cause when a table lacks a column that must be there.
var ErrNoHeader = errors.New("no header names the column")

// IsTable reports whether the file's extension is that of a table.
func (f *File) IsTable() bool { return Ext(f.path) == ".csv" || Ext(f.path) == ".tsv" }

// HasHeader reports whether a line near the top names at least two of the
// columns, which makes the file a table whatever it is called. It reads ahead,
// and consumes nothing.
func (f *File) HasHeader(columns ...Column) (bool, error) {
	top, err := f.peek()
	return findHeader(top, columns).matched >= 2, err
}

// StartsWithHeader is HasHeader for an input that may be a live stream. It waits
// for the first line only.
func (f *File) StartsWithHeader(columns ...Column) (bool, error) {
	block, err := f.Block(nil)
	if errors.Is(err, io.EOF) {
		return false, nil
	}
	f.carried, f.lines = append(block, f.carried...), 0
	first, _, _ := bytes.Cut(block[:min(len(block), maxHeaderBytes)], []byte{'\n'})
	return findHeader(first, columns).matched >= 2, err
}

func (f *File) peek() ([]byte, error) {
	top, err := io.ReadAll(io.LimitReader(f, maxHeaderBytes))
	if len(top) < maxHeaderBytes {
		f.reader = bytes.NewReader(nil) // a terminal would wait for a second end
	}
	f.carried = append(top, f.carried...)
	return top, err
}

// findHeader tries each separator on each line, and takes the first reading that
// has the most of the columns. What stands above it is a title.
func findHeader(top []byte, columns []Column) header {
	var best, candidate header
	for line := range bytes.Lines(top) {
		if hasInnerCR(line) {
			break // it may be the whole file
		}
		for _, separator := range ",;\t|" {
			candidate.separator = separator
			candidate.cells, _ = newCSVReader(bytes.NewReader(line), separator, false).Read()
			if candidate.match(columns) && candidate.matched > best.matched {
				best = candidate
			}
		}
		if candidate.offset, candidate.line = candidate.offset+len(line), candidate.line+1; candidate.line > maxTitleLines {
			break
		}
	}
	return best
}

// match finds the columns, and reports whether all that must be there are.
func (h *header) match(columns []Column) bool {
	h.places, h.matched = make([]int, len(columns)), 0
	for i, column := range columns {
		if h.places[i] = ColumnIn(h.cells, column.Names...); h.places[i] != absent {
			h.matched++
		} else if !column.Optional {
			return false
		}
	}
	return true
}

func (h *header) checkUnambiguous() error {
	for _, place := range h.places {
		if place != absent && ColumnIn(h.cells[place+1:], h.cells[place]) != absent {
			return fmt.Errorf("the header has two columns named %q", strings.TrimSpace(h.cells[place]))
		}
	}
	return nil
}

// spaced reports whether the file was typed with a space after each separator.
func (h *header) spaced() bool {
	return h.separator != '\t' && len(h.cells) > 1 && strings.HasPrefix(h.cells[1], " ")
}

func plainName(cell string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune(`-_.:"`, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, cell)
}

// ColumnIn returns the place in a header of the first of the names that it has, or -1.
func ColumnIn(cells []string, names ...string) int {
	for _, name := range names {
		name = plainName(name)
		if place := slices.IndexFunc(cells, func(cell string) bool { return plainName(cell) == name }); place != absent {
			return place
		}
	}
	return absent
}

func noHeader(top []byte, columns []Column) error {
	first, _, _ := bytes.Cut(bytes.TrimSpace(top), []byte{'\n'})
	if first = bytes.TrimSpace(first); bytes.ContainsRune(first, '\r') {
		return errLoneCR
	}
	var wanted []string
	for _, column := range columns {
		if !column.Optional {
			wanted = append(wanted, fmt.Sprintf("%q", column.Names[0]))
		}
	}
	return fmt.Errorf("%w %s; the file starts with %.80q", ErrNoHeader, strings.Join(wanted, " and "), first)
}

func newCSVReader(r io.Reader, separator rune, spaced bool) *csv.Reader {
	reader := csv.NewReader(r)
	reader.Comma, reader.TrimLeadingSpace = separator, spaced
	reader.FieldsPerRecord, reader.LazyQuotes, reader.ReuseRecord = -1, true, true
	return reader
}
