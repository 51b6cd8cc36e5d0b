// Package input is the one reader of users' lines, tables and compressed files.
// docs/files.md describes what it accepts.
package input

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/hashloom/hashloom/internal/progress"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// A File is an open input. Its errors start with its name.
type File struct {
	// Name is what messages call the file.
	Name string

	path    string
	reader  io.Reader
	closers []func()

	carried []byte // read, and not yet handed out as part of a whole line
	lines   int    // handed out
}

// Open opens a text file. It unpacks .gz and .zst files, and takes a byte-order
// mark as the encoding and drops it.
func Open(path string) (*File, error) {
	f, err := OpenRaw(path)
	if err != nil {
		return nil, err
	}
	if err := f.unpack(); err != nil {
		f.Close()
		return nil, f.named(err)
	}
	buffered := bufio.NewReader(f.reader)
	f.reader = buffered
	// The transformer costs two copies, and no mark starts with a lower byte.
	switch first, err := buffered.Peek(1); {
	case errors.Is(err, io.EOF):
		f.reader = strings.NewReader("") // a terminal would wait for a second end
	case err != nil:
		f.Close()
		return nil, f.named(err)
	case first[0] >= 0xef:
		f.reader = transform.NewReader(buffered, unicode.BOMOverride(transform.Nop))
	}
	return f, nil
}

// OpenRaw opens a file as the bytes that it holds.
func OpenRaw(path string) (*File, error) {
	f, file := &File{Name: "standard input", path: path}, os.Stdin
	if path != Stdin {
		f.Name = path
		var err error
		if file, err = os.Open(path); err != nil {
			return nil, f.named(err)
		}
		f.closers = append(f.closers, func() { _ = file.Close() })
	}
	f.reader = file
	// A bar would get in the way of someone typing.
	if info, err := file.Stat(); err == nil && info.Mode()&fs.ModeCharDevice == 0 {
		meter := progress.Start(f.Name, info.Size())
		f.reader, f.closers = meter.Reader(file), append(f.closers, meter.Stop)
	}
	return f, nil
}

func (f *File) unpack() error {
	switch strings.ToLower(filepath.Ext(f.path)) {
	case ".gz":
		unpacked, err := gzip.NewReader(f.reader)
		f.reader = unpacked
		return err
	case ".zst":
		unpacked, err := zstd.NewReader(f.reader)
		if err != nil {
			return err
		}
		f.reader, f.closers = unpacked, append(f.closers, unpacked.Close)
	}
	return nil
}

// Ext returns the extension of path in lower case, leaving out .gz and .zst.
func Ext(path string) string {
	path = strings.ToLower(path)
	return filepath.Ext(strings.TrimSuffix(strings.TrimSuffix(path, ".gz"), ".zst"))
}

// Each opens the text files in turn. A missing one is reported before any is read.
func Each(paths []string, visit func(*File) error) error {
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil && path != Stdin {
			return (&File{Name: path}).named(err)
		}
	}
	for _, path := range paths {
		if err := With(path, visit); err != nil {
			return err
		}
	}
	return nil
}

// With opens a text file for the length of a call to visit.
func With(path string, visit func(*File) error) error {
	f, err := Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	return visit(f)
}

func (f *File) Read(p []byte) (int, error) {
	if len(f.carried) > 0 {
		n := copy(p, f.carried)
		f.carried = f.carried[n:]
		return n, nil
	}
	n, err := f.reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = f.named(err)
	}
	return n, err
}

// Close releases the file.
func (f *File) Close() {
	for _, closer := range f.closers {
		closer()
	}
}

func (f *File) named(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the compressed data is cut short")
	}
	return fmt.Errorf("%s: %w", f.Name, err)
}

// At returns err as having happened on a line of the file, counted from 1.
func (f *File) At(line int, err error) error { return fmt.Errorf("%s:%d: %w", f.Name, line, err) }
