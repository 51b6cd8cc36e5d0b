package command

import (
	"strconv"
	"strings"

	"github.com/hashloom/hashloom/internal/input"
)

// Cells is the way to write the cells of a result that has a header.
type Cells struct{ forSpreadsheet bool }

// CellsFor returns the way for an output: with tabs and the text as it is, or for a
// .csv file, which a spreadsheet will open, with commas and without formulas.
func CellsFor(output string) Cells { return Cells{input.Ext(output) == ".csv"} }

// Append appends each cell and a separator. A cell is in quotes if it would otherwise
// not read back as one.
func (c Cells) Append(row []byte, cells ...string) []byte {
	separator := byte('\t')
	if c.forSpreadsheet {
		separator = ','
	}
	for _, cell := range cells {
		if c.forSpreadsheet && isFormula(cell) {
			cell = "'" + cell
		}
		if c.needsQuotes(cell) {
			cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
		}
		row = append(append(row, cell...), separator)
	}
	return row
}

// The bytes that need quotes, as bits by their codes.
const (
	breaksAnyCell = 1<<'\t' | 1<<'\r' | 1<<'\n'
	breaksCSVCell = breaksAnyCell | 1<<',' | 1<<';' | 1<<'"'
)

func (c Cells) needsQuotes(cell string) bool {
	var held uint64
	for i := range len(cell) {
		held |= 1 << cell[i]
	}
	return held&breaksAnyCell != 0 || c.forSpreadsheet && held&breaksCSVCell != 0 || strings.HasPrefix(cell, `"`)
}

// EndRow turns the last separator into a line end.
func EndRow(row []byte) []byte { return append(row[:len(row)-1], '\n') }

func isFormula(cell string) bool {
	if cell = strings.TrimSpace(cell); cell == "" || !strings.ContainsAny(cell[:1], "=+-@") {
		return false
	}
	_, notNumber := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	return notNumber != nil || strings.ContainsAny(cell, "iIxX") // Go also reads -Inf and -0x1p2
}
