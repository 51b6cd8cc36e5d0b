// Package harness times contenders side by side and prints the results as a
// Markdown table.
package harness

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
)

// A Suite is one run of the benchmarks.
type Suite struct {
	out  io.Writer
	rows *regexp.Regexp
	toy  bool
	dir  string

	header string // of the table that is being printed
}

// NewSuite returns a suite that prints the rows that match. In a toy suite the
// inputs are tiny and the figures mean nothing.
func NewSuite(out io.Writer, rows *regexp.Regexp, toy bool) *Suite {
	return &Suite{out: out, rows: rows, toy: toy, dir: Must(os.MkdirTemp("", "hashloom-bench-"))}
}

// Close removes the suite's files.
func (s *Suite) Close() { Check(os.RemoveAll(s.dir)) }

// Size returns full, or toy in a toy suite.
func (s *Suite) Size(full, toy int) int {
	if s.toy {
		return toy
	}
	return full
}

// Wants reports whether a row is to be run.
func (s *Suite) Wants(row string) bool { return s.rows.MatchString(row) }

// Heading starts an area.
func (s *Suite) Heading(area string) {
	s.header = ""
	Must(fmt.Fprintf(s.out, "\n## %s\n", area))
}

// Row prints a row, below the header of its table if that is not the last row's.
func (s *Suite) Row(header string, cells ...string) {
	if s.header != header {
		s.header = header
		Must(fmt.Fprintf(s.out, "\n%s\n", header))
	}
	Must(fmt.Fprintf(s.out, "| %s |\n", strings.Join(cells, " | ")))
}

const comparisons = "| what | hashloom | peer | its figure | ratio | target |\n|---|--:|---|--:|--:|---|"

// A Unit formats a figure.
type Unit func(float64) string

// Compare prints two figures of which the lower is the better. The ratio is the
// peer's over ours; a target of 0 means none.
func (s *Suite) Compare(row string, unit Unit, ours float64, peer string, theirs, target float64) {
	ratio, verdict := theirs/ours, ""
	if target > 0 {
		verdict = fmt.Sprintf("%gx %s", target, s.verdict(ratio >= target))
	}
	s.Row(comparisons, row, unit(ours), peer, unit(theirs), Times(ratio), verdict)
}

// Figure prints a figure that has neither peer nor target.
func (s *Suite) Figure(row string, unit Unit, ours float64) {
	s.Row(comparisons, row, unit(ours), "", "", "", "")
}

// AtMost prints a figure that has a limit and no peer.
func (s *Suite) AtMost(row string, unit Unit, ours, limit float64) {
	s.Row(comparisons, row, unit(ours), "", "", "", "at most "+unit(limit)+" "+s.verdict(ours <= limit))
}

func (s *Suite) verdict(met bool) string {
	switch {
	case s.toy:
		return "not judged"
	case met:
		return "met"
	}
	return "**missed**"
}

// Nanoseconds is the Unit of times.
func Nanoseconds(ns float64) string {
	for _, unit := range []string{"ns", "µs", "ms"} {
		if ns < 999.5 {
			return round(ns) + " " + unit
		}
		ns /= 1000
	}
	return round(ns) + " s"
}

// Bytes is the Unit of byte counts that vary widely.
func Bytes(bytes float64) string {
	if bytes < 1000 {
		return Count(bytes) + " B"
	}
	if bytes < 1e6 {
		return round(bytes/1e3) + " kB"
	}
	return MB(bytes)
}

// KiB is a Unit of byte counts.
func KiB(bytes float64) string { return round(bytes/1024) + " KiB" }

// MB is a Unit of byte counts.
func MB(bytes float64) string { return round(bytes/1e6) + " MB" }

// Percent is the Unit of fractions.
func Percent(fraction float64) string { return round(100*fraction) + "%" }

// Times is the Unit of ratios.
func Times(ratio float64) string { return round(ratio) + "x" }

// Count is the Unit of whole numbers.
func Count(n float64) string { return strconv.Itoa(int(n)) }

// round keeps three significant digits, and every digit before the point.
func round(x float64) string {
	if x >= 100 {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'g', 3, 64)
}

// Check stops the run on an error: a benchmark has no way to go on.
func Check(err error) {
	if err != nil {
		panic(err)
	}
}

// Must is Check for calls that return a value.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}
