// Package socialfile reads graphs, access logs, assignments and loads, as
// docs/social-files.md specifies them. Unlike other tables, these need no header.
package socialfile

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/hashloom/hashloom/internal/input"
	"github.com/hashloom/hashloom/internal/view"
)

// Whitespace is the separator that stands for any run of it.
const Whitespace = ' '

const (
	sampleRecords = 200
	maxTitle      = 5 // records above a header
)

// errStrayCR covers files with mixed line ends too, where the CR would pass for a separator.
var errStrayCR = errors.New("a line ends in CR alone; save the file with LF or CRLF")

// records cuts the lines of a file into fields.
type records struct {
	file      *input.File
	separator byte
	// sample is the first records, and sampleLines their line numbers.
	sample      [][]string
	sampleLines []int
	header      []string
	start       int // the first line of data
	// verbatim, if set, knows the lines that hashloom wrote, in which nothing is a comment or a quote.
	verbatim func(line string) bool

	fields []string
	buffer *bufio.Reader
}

// newRecords finds the separator if it is 0.
func newRecords(file *input.File, separator byte, verbatim func(string) bool) (*records, error) {
	top, err := file.Top()
	if err != nil {
		return nil, err
	}
	r := &records{file: file, separator: separator, verbatim: verbatim, buffer: bufio.NewReader(nil)}
	var lines []string
	var numbers []int
	number := 0
	for line := range strings.Lines(view.String(top)) {
		if number++; len(lines) == sampleRecords {
			break
		} else if strings.Contains(strings.TrimSpace(line), "\r") {
			return nil, file.At(number, errStrayCR)
		} else if !isSkipped(strings.TrimSpace(line)) || verbatim != nil && verbatim(strings.TrimRight(line, "\r\n")) {
			lines, numbers = append(lines, line), append(numbers, number)
		}
	}
	if separator == 0 {
		r.separator = findSeparator(lines)
	}
	for i, line := range lines {
		if fields := r.split(line); len(fields) > 0 {
			r.sample, r.sampleLines = append(r.sample, slices.Clone(fields)), append(r.sampleLines, numbers[i])
		}
	}
	return r, nil
}

func isSkipped(line string) bool {
	return line == "" || line[0] == '#' || line[0] == '%' || strings.HasPrefix(line, "```") || len(line) == 5 && strings.HasPrefix(line, "sep=")
}

// findSeparator lets each line vote.
func findSeparator(lines []string) byte {
	const candidates = "\t,;| "
	var votes [len(candidates)]int
	for _, line := range lines {
		words, voted := strings.Fields(line), false
		for i, c := range candidates[:len(candidates)-1] {
			within := func(word string) bool { return strings.ContainsRune(strings.Trim(word, string(c)), c) }
			// In "auth|1 auth|2" the bar is part of the ids.
			if strings.ContainsRune(strings.TrimSpace(line), c) && (len(words) < 2 || !within(words[0]) || !within(words[1])) {
				votes[i], voted = votes[i]+1, true
			}
		}
		if !voted && len(words) > 1 {
			votes[len(votes)-1]++
		}
	}
	return candidates[slices.Index(votes[:], slices.Max(votes[:]))]
}

// split returns the fields of a line, trimmed, without a comment or empty ones at the end.
// They are valid until the next call.
func (r *records) split(line string) []string {
	fields := r.fields[:0]
	if r.verbatim != nil {
		if line := strings.TrimRight(line, "\r\n"); r.verbatim(line) {
			key, value, _ := strings.Cut(line, "\t")
			r.fields = append(fields, key, value)
			return r.fields
		}
	}
	trimmed := strings.TrimSpace(line)
	spaces := r.separator == Whitespace || r.separator == '\t' && (!strings.Contains(trimmed, "\t") || isFigures(trimmed))
	switch {
	case isSkipped(trimmed):
		return nil
	case strings.Contains(trimmed, `"`):
		fields = r.splitQuoted(trimmed, spaces)
	case spaces:
		fields = slices.AppendSeq(fields, strings.FieldsSeq(trimmed))
	default:
		for field := range strings.SplitSeq(trimmed, string(rune(r.separator))) {
			fields = append(fields, strings.TrimSpace(field))
		}
	}
	if spaces || r.separator == '\t' {
		fields = slices.DeleteFunc(fields, func(field string) bool { return field == "" })
		if comment := slices.IndexFunc(fields, func(field string) bool { return field == "#" || strings.HasPrefix(field, "# ") }); comment >= 0 {
			fields = fields[:comment]
		}
	}
	for len(fields) > 0 && fields[len(fields)-1] == "" {
		fields = fields[:len(fields)-1]
	}
	r.fields = fields
	return fields
}

func isFigures(line string) bool {
	for _, c := range []byte(line) {
		if c-'0' > 9 && c != ' ' && c != '\t' {
			return false
		}
	}
	return true
}

func (r *records) splitQuoted(line string, spaces bool) []string {
	separator := rune(r.separator)
	if spaces {
		line, separator = strings.ReplaceAll(line, "\t", " "), ' '
	}
	r.buffer.Reset(strings.NewReader(line))
	reader := csv.NewReader(r.buffer)
	reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = separator, true, separator != '\t'
	fields, _ := reader.Read() // with lazy quotes, any line has a reading
	for i, field := range fields {
		fields[i] = strings.TrimSpace(field)
	}
	return fields
}

// findHeader takes as the header the last of the first records that passes the test, if
// there is one. What stands above it is a title.
func (r *records) findHeader(test func(record []string) bool) bool {
	for i := min(len(r.sample)-1, maxTitle); i >= 0; i-- {
		if test(r.sample[i]) {
			first := slices.IndexFunc(r.sample, func(record []string) bool { return slices.Equal(record, r.sample[i]) })
			r.header, r.start = r.sample[first], r.sampleLines[first]+1
			return true
		}
	}
	return false
}

// column returns the place in the header of the first of the names that it has, or -1.
func (r *records) column(names ...string) int { return columnIn(r.header, names...) }

func columnIn(record []string, names ...string) int {
	for _, name := range names {
		if i := slices.IndexFunc(record, func(cell string) bool { return plainName(cell) == name }); i >= 0 {
			return i
		}
	}
	return -1
}

// plainName keeps the letters and digits, in lower case.
func plainName(cell string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, cell)
}

// each visits the records below the header. Their fields are valid only during the call.
func (r *records) each(visit func(fields []string) error) error {
	return r.file.EachLine(func(line []byte, number int) error {
		if number < r.start {
			return nil
		}
		fields := r.split(view.String(line))
		if len(fields) == 0 || slices.Equal(fields, r.header) {
			return nil
		}
		if bytes.IndexByte(bytes.TrimSpace(line), '\r') >= 0 {
			return r.file.At(number, errStrayCR)
		}
		if r.opensQuote(view.String(input.Key(line))) {
			return r.file.At(number, errors.New("a quote is not closed on its line, and an id cannot hold a line break"))
		}
		if err := visit(fields); err != nil {
			return r.file.At(number, err)
		}
		return nil
	})
}

func (r *records) opensQuote(line string) bool {
	if strings.Count(line, `"`)%2 == 0 || r.verbatim != nil && r.verbatim(line) {
		return false
	}
	line, _, _ = strings.Cut(line, " # ")
	return strings.HasPrefix(line, `"`) || strings.Contains(line, string(rune(r.separator))+`"`)
}

// field returns the one at a place, or "".
func field(fields []string, place int) string {
	if place < 0 || place >= len(fields) {
		return ""
	}
	return fields[place]
}

func isNumber(text string) bool {
	return text != "" && strings.Trim(text, "0123456789+-.,eE' ") == "" && strings.ContainsAny(text, "0123456789") && text[0]|0x20 != 'e'
}
