package filter

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/hashloom/hashloom/internal/spool"
	"github.com/hashloom/hashloom/internal/view"
)

// A backlog keeps batches until all the input has been read, so that a slow
// producer holds no lock and a failure changes nothing.
type backlog struct {
	spool     *spool.Spool
	withLines bool
	keys      uint64
}

// add keeps the lines of a batch if they will be printed, and otherwise its hashes.
func (l *backlog) add(b *batch) error {
	data := b.block
	if !l.withLines {
		data = view.Memory(b.hashes)
	}
	l.keys += uint64(len(b.hashes))
	if err := binary.Write(l.spool, binary.NativeEndian, uint32(len(data))); err != nil {
		return err
	}
	_, err := l.spool.Write(data)
	return err
}

// each calls visit with the batches again.
func (l *backlog) each(visit func(*batch) error) error {
	var b batch
	for r := l.spool.Reader(); ; {
		var size uint32
		if err := binary.Read(r, binary.NativeEndian, &size); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		b.block = resized(b.block, int(size))
		if _, err := io.ReadFull(r, b.block); err != nil {
			return err
		}
		if l.withLines {
			b.hash()
		} else {
			b.hashes, b.marks = resized(b.hashes, int(size/8)), resized(b.marks, int(size/8))
			copy(view.Memory(b.hashes), b.block)
		}
		if err := visit(&b); err != nil {
			return err
		}
	}
}

func resized[T any](buffer []T, n int) []T { return slices.Grow(buffer[:0], n)[:n] }
