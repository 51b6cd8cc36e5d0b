package spool

import (
	"errors"
	"io"
	"math/bits"
	"os"
	"unsafe"
)

const (
	frameBytes = 4096
	frameWords = frameBytes / 4
)

// Words is an endless array of numbers, all 0 at first, of which the pages that
// do not fit in memory are in a temporary file. It is for one goroutine.
type Words struct {
	dir    string
	frames []frame // a page can be in one of them only
	file   *os.File
	err    error
}

type frame struct {
	words *[frameWords]uint32
	page  int64
	dirty bool
}

// NewWords returns an array that holds at most this many bytes in memory, and spills into dir.
func NewWords(dir string, bytes int64) *Words {
	return &Words{dir: dir, frames: make([]frame, 1<<bits.Len64(uint64(bytes/frameBytes/2)))}
}

// Get returns word i.
func (w *Words) Get(i int64) uint32 { return w.load(i / frameWords).words[i%frameWords] }

// Set changes word i.
func (w *Words) Set(i int64, value uint32) {
	f := w.load(i / frameWords)
	f.words[i%frameWords], f.dirty = value, true
}

// Err returns the first failure of the file, after which the words mean nothing.
func (w *Words) Err() error { return w.err }

func (w *Words) load(page int64) *frame {
	f := &w.frames[page&int64(len(w.frames)-1)]
	if f.words == nil {
		f.words, f.page = new([frameWords]uint32), page
	} else if f.page != page && w.err == nil {
		w.err = w.swap(f, page)
	}
	return f
}

func (w *Words) swap(f *frame, page int64) (err error) {
	if w.file == nil {
		if w.file, err = createScratch(w.dir); err != nil {
			return err
		}
	}
	bytes := (*[frameBytes]byte)(unsafe.Pointer(f.words))[:]
	if f.dirty {
		if _, err := w.file.WriteAt(bytes, f.page*frameBytes); err != nil {
			return err
		}
	}
	f.page, f.dirty = page, false
	n, err := w.file.ReadAt(bytes, page*frameBytes)
	if clear(bytes[n:]); errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// Close drops the file.
func (w *Words) Close() { closeScratch(w.file) }
