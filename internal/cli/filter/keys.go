package filter

import (
	"bytes"
	"context"

	"github.com/hashloom/hashloom/filter"
	"github.com/hashloom/hashloom/internal/input"
	"github.com/hashloom/hashloom/internal/parallel"
)

// A batch is a run of lines with their keys hashed. It is the working memory of
// one goroutine.
type batch struct {
	block  []byte
	starts []uint32 // of the lines that have a key
	hashes []uint64
	marks  []bool
	out    []byte
}

// hash splits the block, each of whose lines then has a line end.
func (b *batch) hash() {
	if b.block[len(b.block)-1] != '\n' {
		b.block = append(b.block, '\n')
	}
	b.starts, b.hashes = b.starts[:0], b.hashes[:0]
	for start := 0; start < len(b.block); {
		end := start + bytes.IndexByte(b.block[start:], '\n') + 1
		if key := input.Key(b.block[start:end]); len(key) > 0 {
			b.starts, b.hashes = append(b.starts, uint32(start)), append(b.hashes, filter.HashBytes(key))
		}
		start = end
	}
	b.marks = resized(b.marks, len(b.hashes))
}

// lines returns the lines whose mark is want.
func (b *batch) lines(want bool) []byte {
	b.out = b.out[:0]
	for i, mark := range b.marks {
		if mark == want {
			rest := b.block[b.starts[i]:]
			b.out = append(b.out, rest[:bytes.IndexByte(rest, '\n')+1]...)
		}
	}
	return b.out
}

// eachBatch hashes the keys of the files on all cores. It calls work for several
// batches at once, and then drain for one at a time, in order.
func eachBatch(ctx context.Context, paths []string, work, drain func(*batch) error) error {
	return input.Each(paths, func(file *input.File) error {
		return parallel.Pipeline(ctx, func(b *batch) (err error) {
			b.block, err = file.AsList().Block(b.block)
			return err
		}, func(b *batch) error {
			b.hash()
			return work(b)
		}, drain)
	})
}

func noWork(*batch) error { return nil }
