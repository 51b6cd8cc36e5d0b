package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/hashloom/hashloom/internal/memory"
)

// MaxLine is the limit on the bytes of one line or table row.
const MaxLine = 64 << 20

const blockSize = 128 << 10

var (
	errLoneCR   = errors.New("the lines end in CR alone; save the file with LF or CRLF")
	errLongLine = fmt.Errorf("the line is longer than the limit of %d MiB", MaxLine>>20)
)

// Block returns the next run of whole lines, or [io.EOF]. It reuses the memory
// of buffer, and does not wait for more input once it has a line. Only the last
// line of a file can lack its line end.
func (f *File) Block(buffer []byte) ([]byte, error) {
	block := slices.Grow(buffer[:0], blockSize)
	for {
		if len(block) == cap(block) {
			block = memory.Grow(block, len(block))
		}
		start := len(block)
		n, err := f.Read(block[start:min(cap(block), MaxLine+1)])
		block = block[:start+n]
		if last := bytes.LastIndexByte(block[start:], '\n'); last >= 0 && (err == nil || errors.Is(err, io.EOF)) {
			end := start + last + 1
			f.carried = slices.Concat(block[end:], f.carried)
			f.lines += bytes.Count(block[start:end], []byte{'\n'})
			return block[:end], nil
		}
		switch {
		case len(block) > MaxLine:
			return nil, f.At(f.lines+1, errLongLine)
		case errors.Is(err, io.EOF) && len(block) > 0:
			if f.lines == 0 && hasInnerCR(block) && utf8.Valid(block) {
				return nil, f.named(errLoneCR)
			}
			f.reader = bytes.NewReader(nil) // a terminal would wait for a second end
			return block, nil
		case err != nil:
			return nil, err
		}
	}
}

// hasInnerCR reports whether what passes for one line is several that end in CR.
func hasInnerCR(line []byte) bool { return bytes.IndexByte(bytes.TrimSpace(line), '\r') >= 0 }

// EachLine calls visit with each line, its line end included, and the line's
// number. The bytes are valid only during the call.
func (f *File) EachLine(visit func(line []byte, number int) error) error {
	var block []byte
	for {
		number := f.lines
		var err error
		if block, err = f.Block(block); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		for line := range bytes.Lines(block) {
			number++
			if err := visit(line, number); err != nil {
				return err
			}
		}
	}
}

// Key returns a line without its line end, LF or CRLF. A line whose key is empty
// holds none.
func Key(line []byte) []byte {
	n := len(line)
	if n > 0 && line[n-1] == '\n' {
		if n--; n > 0 && line[n-1] == '\r' {
			n--
		}
	}
	return line[:n]
}
