// Package spool keeps bytes to be read again: in memory while they are few, and
// then in a temporary file.
package spool

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/hashloom/hashloom/internal/memory"
)

const (
	pageSize      = 4 << 20
	pagesInCore   = 8
	smallPageSize = 256 << 10
)

// A Spool is written from start to end, and read anywhere. Reads may run
// concurrently with each other.
type Spool struct {
	dir   string
	limit int64    // the bytes that stay in memory
	pages [][]byte // the start of the data; the file has the rest
	file  *os.File
	size  int64
}

// New returns a spool that spills into dir, or stays in memory if dir is "".
func New(dir string) *Spool { return NewWithin(dir, pagesInCore*pageSize) }

// NewWithin is [New] for a spool that holds at most this many bytes in memory.
func NewWithin(dir string, bytes int64) *Spool {
	return &Spool{dir: dir, limit: bytes - bytes%pageSize}
}

func (s *Spool) Write(p []byte) (int, error) {
	done := 0
	for done < len(p) && (s.dir == "" || s.size < s.limit) {
		s.makeRoom(len(p) - done)
		n := copy(s.pages[s.size/pageSize][s.size%pageSize:], p[done:])
		done, s.size = done+n, s.size+int64(n)
	}
	if done == len(p) {
		return done, nil
	}
	if s.file == nil {
		file, err := createScratch(s.dir)
		if err != nil {
			return done, s.named(err)
		}
		s.file = file
	}
	n, err := s.file.Write(p[done:])
	s.size += int64(n)
	return done + n, s.named(err)
}

// named makes an error speak of the folder, since the user never sees the file.
func (s *Spool) named(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("writing a temporary file in the folder %q: %w", s.dir, pathErr.Err)
	}
	return err
}

// makeRoom adds a page if the last is full. The first starts small, since many spools stay so.
func (s *Spool) makeRoom(bytes int) {
	switch {
	case s.size == 0 && bytes <= smallPageSize:
		s.pages = append(s.pages, make([]byte, smallPageSize))
	case s.size%pageSize == 0:
		s.pages = append(s.pages, memory.Make[byte](pageSize))
	case s.size == int64(len(s.pages[0])):
		small := s.pages[0]
		s.pages[0] = memory.Make[byte](pageSize)
		copy(s.pages[0], small)
	}
}

// Size returns the number of bytes written.
func (s *Spool) Size() int64 { return s.size }

// ReadAt implements [io.ReaderAt].
func (s *Spool) ReadAt(p []byte, offset int64) (int, error) {
	done, inCore := 0, min(s.size, int64(len(s.pages))*pageSize)
	for done < len(p) && offset < inCore {
		page := s.pages[offset/pageSize][offset%pageSize:]
		n := copy(p[done:], page[:min(int64(len(page)), inCore-offset)])
		done, offset = done+n, offset+int64(n)
	}
	switch {
	case done == len(p):
		return done, nil
	case s.file == nil:
		return done, io.EOF
	}
	n, err := s.file.ReadAt(p[done:], offset-inCore)
	return done + n, err
}

// Reader returns a reader of all that has been written.
func (s *Spool) Reader() io.Reader { return io.NewSectionReader(s, 0, s.size) }

// Close drops the data, and leaves an empty spool.
func (s *Spool) Close() {
	closeScratch(s.file)
	*s = Spool{dir: s.dir, limit: s.limit}
}

func createScratch(dir string) (*os.File, error) {
	file, err := os.CreateTemp(dir, ".hashloom-")
	if err == nil {
		// Without a name it outlives no crash. Windows refuses, and leaves it to closeScratch.
		_ = os.Remove(file.Name())
	}
	return file, err
}

func closeScratch(file *os.File) {
	if file != nil {
		_ = file.Close()
		_ = os.Remove(file.Name())
	}
}
