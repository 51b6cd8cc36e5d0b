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

// add keeps the hashes of a batch, and its lines if they will be printed.
func (l *backlog) add(b *batch) error {
	l.keys += uint64(len(b.hashes))
	parts := [4][]byte{view.Memory(b.hashes)}
	if l.withLines {
		parts[1], parts[2], parts[3] = b.header, b.block, view.Memory(b.spans)
	}
	var sizes [len(parts)]uint32
	for i, part := range parts {
		sizes[i] = uint32(len(part))
	}
	err := binary.Write(l.spool, binary.NativeEndian, sizes[:])
	for _, part := range parts {
		if err == nil {
			_, err = l.spool.Write(part)
		}
	}
	return err
}

// each calls visit with the batches again.
func (l *backlog) each(visit func(*batch) error) error {
	var b batch
	for r := l.spool.Reader(); ; {
		var sizes [4]uint32
		if err := binary.Read(r, binary.NativeEndian, sizes[:]); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		keys := int(sizes[0] / 8)
		b.hashes, b.marks, b.spans = resized(b.hashes, keys), resized(b.marks, keys), resized(b.spans, keys)
		b.header, b.block = resized(b.header, int(sizes[1])), resized(b.block, int(sizes[2]))
		for _, part := range [][]byte{view.Memory(b.hashes), b.header, b.block, view.Memory(b.spans)[:sizes[3]]} {
			if _, err := io.ReadFull(r, part); err != nil {
				return err
			}
		}
		if err := visit(&b); err != nil {
			return err
		}
	}
}

func resized[T any](buffer []T, n int) []T { return slices.Grow(buffer[:0], n)[:n] }
