// Package report lays out results for people: as aligned text, or as one
// self-contained HTML page with charts.
package report

import (
	"bufio"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/mattn/go-runewidth"
)

// A Table is rows of text under headings.
type Table struct {
	Headings []string
	// Labels is the number of leading columns that hold words. The rest hold
	// figures, and are aligned to the right.
	Labels int
	Rows   [][]string
}

// Add appends a row.
func (t *Table) Add(cells ...string) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = Printable(cell)
	}
	t.Rows = append(t.Rows, row)
}

// WriteText writes an empty line and the table, or nothing if it has no rows.
func (t *Table) WriteText(w *bufio.Writer) {
	if len(t.Rows) == 0 {
		return
	}
	rows := append([][]string{t.Headings}, t.Rows...)
	widths := make([]int, len(t.Headings))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], runewidth.StringWidth(cell))
		}
	}
	w.WriteByte('\n')
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			if cells[i] = runewidth.FillLeft(cell, widths[i]); i < t.Labels {
				cells[i] = runewidth.FillRight(cell, widths[i])
			}
		}
		w.WriteString(strings.TrimRight(strings.Join(cells, "  "), " ") + "\n")
	}
}

// Printable returns text, in quotes with escapes if a terminal would act on it.
func Printable(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return text
	}
	return strconv.QuoteToGraphic(text)
}

// Percent formats a fraction, with more decimals for a small one.
func Percent(fraction float64) string {
	decimals := 2
	if fraction > 0 && fraction < 0.001 {
		decimals = 4
	}
	return strconv.FormatFloat(100*fraction, 'f', decimals, 64) + "%"
}

// Ratio formats a multiple.
func Ratio(ratio float64) string { return strconv.FormatFloat(ratio, 'f', 3, 64) }

// Count formats a whole number.
func Count[N int | int64](n N) string { return humanize.Comma(int64(n)) }

// Counted formats a number of things, whose plural takes an s.
func Counted[N int | int64](n N, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return Count(n) + " " + thing
}

// Bytes formats a size.
func Bytes[N int | int64](n N) string { return humanize.IBytes(uint64(n)) }
