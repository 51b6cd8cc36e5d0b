package input

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// A Table reads the rows of a CSV file, whichever separator it has.
type Table struct {
	// Header is the header's cells, trimmed, and RawHeader its line.
	Header    []string
	RawHeader []byte

	file   *File
	header header
	csv    *csv.Reader
	tape   tape

	cells []string
	raw   []byte
}

// Table finds the header that names the columns. The methods of the result know
// a column by its place in this list.
func (f *File) Table(columns ...Column) (*Table, error) {
	top, err := f.peek()
	if err != nil {
		return nil, err
	}
	h := findHeader(top, columns)
	if h.matched == 0 {
		return nil, f.named(noHeader(top, columns))
	}
	if err := h.checkUnambiguous(); err != nil {
		return nil, f.At(h.line+1, err)
	}
	f.carried = f.carried[h.offset:]
	t := &Table{file: f, header: h, tape: tape{source: f}}
	t.csv = newCSVReader(bufio.NewReaderSize(&t.tape, blockSize), h.separator, h.spaced())
	if err := t.read(); err != nil {
		return nil, err
	}
	t.header.cells, t.RawHeader = slices.Clone(t.cells), slices.Clone(t.raw)
	for _, cell := range t.cells {
		t.Header = append(t.Header, strings.TrimSpace(cell))
	}
	return t, nil
}

// Next moves to the next row, or returns [io.EOF]. It skips empty rows, repeats
// of the header such as joining files leaves, and the end of a Markdown block.
func (t *Table) Next() error {
	for {
		if err := t.read(); err != nil {
			return err
		}
		used := len(t.cells)
		for used > 0 && strings.TrimSpace(t.cells[used-1]) == "" {
			used--
		}
		switch {
		case used > len(t.Header):
			return t.At(fmt.Errorf("the row has %d cells and the header %d; put quotes round a cell that holds %q",
				used, len(t.Header), t.header.separator))
		case used == 1 && t.cells[0] != "```", used > 1 && !slices.Equal(t.cells, t.header.cells):
			return nil
		}
	}
}

// Each calls visit on every row that is left.
func (t *Table) Each(visit func() error) error {
	for {
		if err := t.Next(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := visit(); err != nil {
			return err
		}
	}
}

func (t *Table) read() (err error) {
	t.cells, err = t.csv.Read()
	if errors.Is(err, errLongLine) {
		return t.At(fmt.Errorf("%w, or a quote is never closed", err))
	} else if err != nil {
		return err
	}
	t.raw = bytes.TrimLeft(t.tape.take(t.csv.InputOffset()), "\r\n")
	// Stray quotes are welcome within a line, but must not swallow the next.
	if strings.Contains(t.cells[len(t.cells)-1], "\n") || bytes.IndexByte(Key(t.raw), '\n') >= 0 {
		strict := newCSVReader(bytes.NewReader(t.raw), t.header.separator, t.header.spaced())
		strict.LazyQuotes = false
		if _, err := strict.Read(); err != nil {
			return t.At(errors.New("a quote is never closed, or has text after it"))
		}
	}
	return nil
}

// Separator returns what stands between the cells.
func (t *Table) Separator() rune { return t.header.separator }

// Cell returns a column of the row as it stands, or "" if there is none.
func (t *Table) Cell(column int) string { return Field(t.cells, t.header.places[column]) }

// Text is Cell without the spaces round it.
func (t *Table) Text(column int) string { return strings.TrimSpace(t.Cell(column)) }

// Whole returns a column of the row as a whole number, or fallback if it is empty.
func (t *Table) Whole(column int, fallback int64) (int64, error) {
	text := t.Text(column)
	if text == "" {
		return fallback, nil
	}
	n, err := parseWhole(text, t.header.separator)
	if err != nil {
		return 0, t.At(fmt.Errorf("%s: %w", t.Header[t.header.places[column]], err))
	}
	return n, nil
}

// Others returns, by heading, the row's filled cells in columns that were not asked for.
func (t *Table) Others() map[string]string {
	others := map[string]string{}
	for place, heading := range t.Header {
		if text := strings.TrimSpace(Field(t.cells, place)); text != "" && heading != "" && !slices.Contains(t.header.places, place) {
			others[heading] = text
		}
	}
	return others
}

// Cells returns the row's cells, which may be fewer than the header's. They are
// valid until the next row is read.
func (t *Table) Cells() []string { return t.cells }

// Raw returns the row as it stands in the file, with its line end if it has one.
// The bytes are valid until the next row is read.
func (t *Table) Raw() []byte { return t.raw }

// Line returns the line on which the row starts.
func (t *Table) Line() int {
	if len(t.cells) == 0 {
		return t.header.line + t.tape.lines + 1
	}
	line, _ := t.csv.FieldPos(0)
	return t.header.line + line
}

// At returns err as having happened in the row.
func (t *Table) At(err error) error { return t.file.At(t.Line(), err) }

// CheckNotTotal refuses a row that a spreadsheet added to sum up the others, which
// the caller has seen by its figures. It is one if its label says so too.
func CheckNotTotal(label string) error {
	if ColumnIn([]string{label}, "total", "totals", "grand total", "sum") != absent {
		return fmt.Errorf("the row %q is the sum of those above it; delete it", label)
	}
	return nil
}

// A tape keeps what has been read until it is taken, which shows a row's bytes
// and bounds their number.
type tape struct {
	source io.Reader
	kept   bytes.Buffer
	offset int64 // of the first byte kept
	lines  int   // taken
}

func (t *tape) Read(p []byte) (int, error) {
	if t.kept.Len() > MaxLine {
		return 0, errLongLine
	}
	n, err := t.source.Read(p)
	t.kept.Write(p[:n])
	return n, err
}

func (t *tape) take(upTo int64) []byte {
	taken := t.kept.Next(int(upTo - t.offset))
	t.offset = upTo
	t.lines += bytes.Count(taken, []byte{'\n'})
	return taken
}
