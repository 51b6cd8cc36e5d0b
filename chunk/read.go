package chunk

import (
	"context"
	"crypto/sha256"
	"io"
	"iter"

	"github.com/hashloom/hashloom/internal/parallel"
	"github.com/hashloom/hashloom/internal/stream"
)

const batchBytes = 1 << 20

// A batch is a run of whole chunks.
type batch struct {
	buffer []byte
	chunks [][]byte
}

// A batcher cuts streams into batches, one stream after another.
type batcher struct {
	*Chunker
	cutter cutter
	rest   []byte // read and not yet cut: the end of the last batch's buffer
}

// next reads a batch, and reports whether the stream ends with it.
func (b *batcher) next(r io.Reader, into *batch) (ended bool, err error) {
	into.buffer, ended, err = stream.Fill(r, append(into.buffer[:0], b.rest...), max(batchBytes, 4*b.config.Max))
	into.chunks, b.rest = into.chunks[:0], into.buffer
	b.split(b.cutter, into.buffer, ended, func(chunk []byte) bool {
		into.chunks, b.rest = append(into.chunks, chunk), b.rest[len(chunk):]
		return true
	})
	return ended, err
}

// Read yields the chunks of a stream, each valid until the next. An error is the
// last thing that it yields.
func (c *Chunker) Read(ctx context.Context, r io.Reader) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		batches := batcher{Chunker: c, cutter: c.newCutter()}
		var current batch
		for ended := false; !ended; {
			err := ctx.Err()
			if err == nil {
				ended, err = batches.next(r, &current)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			for _, chunk := range current.chunks {
				if !yield(chunk, nil) {
					return
				}
			}
		}
	}
}

// A Digest is the SHA-256 of a chunk.
type Digest = [sha256.Size]byte

// An Entry describes a chunk of a stream.
type Entry struct {
	Offset int64
	Length int
	Digest Digest
}

// List calls visit with an entry for each chunk of a stream, in order and one at a
// time. It takes the digests on all cores.
func (c *Chunker) List(ctx context.Context, r io.Reader, visit func(Entry) error) error {
	only := func(yield func(io.Reader, error) bool) { yield(r, nil) }
	return c.listAll(ctx, only, func(_ int, entry Entry) error { return visit(entry) })
}

// listAll is List for several streams. They share one pipeline, so that small ones
// keep all cores busy too.
func (c *Chunker) listAll(ctx context.Context, files iter.Seq2[io.Reader, error], visit func(file int, entry Entry) error) error {
	type job struct {
		batch
		file    int
		digests []Digest
	}
	nextFile, stop := iter.Pull2(files)
	defer stop()
	var (
		batches     = batcher{Chunker: c, cutter: c.newCutter()}
		reader      io.Reader
		file, ended = -1, true
		visited     int
		offset      int64
	)
	return parallel.Pipeline(ctx, func(j *job) (err error) {
		if ended {
			var more bool
			if reader, err, more = nextFile(); !more {
				return io.EOF
			} else if err != nil {
				return err
			}
			file++
		}
		j.file = file
		ended, err = batches.next(reader, &j.batch)
		return err
	}, func(j *job) error {
		j.digests = j.digests[:0]
		for _, chunk := range j.chunks {
			j.digests = append(j.digests, sha256.Sum256(chunk))
		}
		return nil
	}, func(j *job) error {
		if j.file != visited {
			visited, offset = j.file, 0
		}
		for i, chunk := range j.chunks {
			if err := visit(j.file, Entry{offset, len(chunk), j.digests[i]}); err != nil {
				return err
			}
			offset += int64(len(chunk))
		}
		return nil
	})
}
