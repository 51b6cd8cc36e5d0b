package input

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/hashloom/hashloom/internal/view"
)

// Whitespace is the separator that stands for any run of it.
const Whitespace = ' '

// MaxTitle is the most records that may stand above a header.
const MaxTitle = 5

const sampleRecords = 200

// Records reads a table that, unlike a [Table], needs no header. A record is one line,
// and # or % starts a comment.
type Records struct {
	file      *File
	separator byte
	// Sample is the first records, and sampleLines their line numbers.
	Sample      [][]string
	sampleLines []int
	Header      []string
	start       int // the first line of data
	verbatim    func(line string) bool

	fields []string
	buffer *bufio.Reader
}

// Records finds the separator if it is 0. Verbatim may be nil; it knows the lines that
// hashloom wrote, in which nothing is a comment or a quote.
func (f *File) Records(separator byte, verbatim func(string) bool) (*Records, error) {
	top, err := f.peek()
	if err != nil {
		return nil, err
	}
	if end := bytes.LastIndexByte(top, '\n'); len(top) == maxHeaderBytes && end >= 0 {
		top = top[:end+1]
	}
	r := &Records{file: f, separator: separator, verbatim: verbatim, buffer: bufio.NewReader(nil)}
	var lines []string
	var numbers []int
	number := 0
	for line := range strings.Lines(view.String(top)) {
		if number++; len(lines) == sampleRecords {
			break
		} else if hasInnerCR(view.Bytes(line)) {
			return nil, f.At(number, errLoneCR)
		} else if !isSkipped(strings.TrimSpace(line)) || verbatim != nil && verbatim(strings.TrimRight(line, "\r\n")) {
			lines, numbers = append(lines, line), append(numbers, number)
		}
	}
	if separator == 0 {
		r.separator = findSeparator(lines)
	}
	for i, line := range lines {
		if fields := r.split(line); len(fields) > 0 {
			r.Sample, r.sampleLines = append(r.Sample, slices.Clone(fields)), append(r.sampleLines, numbers[i])
		}
	}
	return r, nil
}

func isSkipped(line string) bool {
	return line == "" || line[0] == '#' || line[0] == '%' || strings.HasPrefix(line, "```") || len(line) == 5 && strings.HasPrefix(line, "sep=")
}

// findSeparator lets each line vote.
func findSeparator(lines []string) byte {
	const candidates = "\t;,| " // the earlier wins a tie, since 1;2,5 has a decimal comma
	var votes [len(candidates)]int
	for _, line := range lines {
		words, voted := strings.Fields(line), false
		for i, c := range candidates[:len(candidates)-1] {
			within := func(word string) bool { return strings.ContainsRune(strings.Trim(word, string(c)), c) }
			// In "auth|1 auth|2" the bar is part of the ids. In "0;1 200;3 400" the space is part of the figures.
			inIDs := len(words) > 1 && within(words[0]) && within(words[1]) && (c != ';' || strings.ContainsFunc(line, unicode.IsLetter))
			if strings.ContainsRune(strings.TrimSpace(line), c) && !inIDs {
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
func (r *Records) split(line string) []string {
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

func (r *Records) splitQuoted(line string, spaces bool) []string {
	separator := rune(r.separator)
	if spaces {
		line, separator = strings.ReplaceAll(line, "\t", " "), ' '
	}
	r.buffer.Reset(strings.NewReader(line))
	fields, _ := newCSVReader(r.buffer, separator, separator != '\t').Read() // with lazy quotes, any line has a reading
	for i, field := range fields {
		fields[i] = strings.TrimSpace(field)
	}
	return fields
}

// FindHeader takes as the header the last of the first records that passes the test, if
// there is one. What stands above it is a title.
func (r *Records) FindHeader(test func(record []string) bool) bool {
	for i := min(len(r.Sample)-1, MaxTitle); i >= 0; i-- {
		if test(r.Sample[i]) {
			first := slices.IndexFunc(r.Sample, func(record []string) bool { return slices.Equal(record, r.Sample[i]) })
			r.SetHeader(first)
			return true
		}
	}
	return false
}

// SetHeader takes a record of the sample as the header.
func (r *Records) SetHeader(i int) { r.Header, r.start = r.Sample[i], r.sampleLines[i]+1 }

// SkipTo starts the data at a record of the sample.
func (r *Records) SkipTo(i int) { r.start = r.sampleLines[i] }

// HeaderLine returns the number of the header's line.
func (r *Records) HeaderLine() int { return r.start - 1 }

// Column returns the place in the header of the first of the names that it has, or -1.
func (r *Records) Column(names ...string) int { return ColumnIn(r.Header, names...) }

// Each visits the records below the header. Their fields are valid only during the call.
func (r *Records) Each(visit func(fields []string) error) error {
	return r.file.EachLine(func(line []byte, number int) error {
		if number < r.start {
			return nil
		}
		fields := r.split(view.String(line))
		if len(fields) == 0 && r.mayBeRow(line) {
			return r.file.At(number, fmt.Errorf("the line could be a comment or a row; put a space after its %c, or its first cell in quotes", line[0]))
		}
		if len(fields) == 0 || slices.Equal(fields, r.Header) {
			return nil
		}
		if hasInnerCR(line) {
			return r.file.At(number, errLoneCR)
		}
		if r.opensQuote(view.String(Key(line))) {
			return r.file.At(number, errors.New("a quote is not closed on its line, and an id cannot hold a line break"))
		}
		if err := visit(fields); err != nil {
			return r.file.At(number, err)
		}
		return nil
	})
}

// mayBeRow knows a comment that has the shape of the table, as a hashtag or #N/A gives it.
func (r *Records) mayBeRow(line []byte) bool {
	return len(r.Header) > 1 && r.separator != Whitespace && len(line) > 1 && (line[0] == '#' || line[0] == '%') && line[1] != ' ' &&
		bytes.Count(line, []byte{r.separator}) == len(r.Header)-1
}

// Whole reads a field as a whole number, in the light of the separator.
func (r *Records) Whole(text string) (int64, error) { return parseWhole(text, rune(r.separator)) }

// Decimal reads a field as a number, with a decimal point or comma.
func (r *Records) Decimal(text string) (float64, error) { return parseDecimal(text, rune(r.separator)) }

func (r *Records) opensQuote(line string) bool {
	if strings.Count(line, `"`)%2 == 0 || r.verbatim != nil && r.verbatim(line) {
		return false
	}
	line, _, _ = strings.Cut(line, " # ")
	return strings.HasPrefix(line, `"`) || strings.Contains(line, string(rune(r.separator))+`"`)
}

// Field returns the one at a place, or "".
func Field(fields []string, place int) string {
	if place < 0 || place >= len(fields) {
		return ""
	}
	return fields[place]
}
