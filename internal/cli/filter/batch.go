package filter

import (
	"bytes"
	"context"

	"github.com/hashloom/hashloom/filter"
	"github.com/hashloom/hashloom/internal/cli/keyfile"
	"github.com/hashloom/hashloom/internal/input"
	"github.com/hashloom/hashloom/internal/parallel"
)

// A batch is a run of lines or rows with their keys hashed. It is the working memory
// of one goroutine.
type batch struct {
	header []byte // of a table, in its first batch
	block  []byte
	spans  []span // of the lines that have a key
	hashes []uint64
	marks  []bool
	out    []byte
}

// A span is the start of a line in its high half, and the end in its low half.
type span = uint64

const rowBlockSize = 128 << 10

// hashLines splits the block, each of whose lines then has a line end.
func (b *batch) hashLines() {
	if b.block[len(b.block)-1] != '\n' {
		b.block = append(b.block, '\n')
	}
	b.spans, b.hashes = b.spans[:0], b.hashes[:0]
	for start := 0; start < len(b.block); {
		end := start + bytes.IndexByte(b.block[start:], '\n') + 1
		if key := input.Key(b.block[start:end]); len(key) > 0 {
			b.spans, b.hashes = append(b.spans, span(start)<<32|span(end)), append(b.hashes, filter.HashBytes(key))
		}
		start = end
	}
}

// readRows fills the batch from a table. It returns [io.EOF] with the last rows.
func (b *batch) readRows(table *input.Table) error {
	b.block, b.spans, b.hashes = b.block[:0], b.spans[:0], b.hashes[:0]
	for len(b.block) < rowBlockSize {
		if err := table.Next(); err != nil {
			return err
		}
		if key, start := keyfile.Key(table), len(b.block); key != "" {
			b.block = input.AppendLine(b.block, table.Raw())
			b.spans, b.hashes = append(b.spans, span(start)<<32|span(len(b.block))), append(b.hashes, filter.Hash(key))
		}
	}
	return nil
}

// lines returns the header, and the lines whose mark is want.
func (b *batch) lines(want bool) []byte {
	b.out = append(b.out[:0], b.header...)
	for i, mark := range b.marks {
		if mark == want {
			b.out = append(b.out, b.block[b.spans[i]>>32:uint32(b.spans[i])]...)
		}
	}
	return b.out
}

// A keySource is the files that a command takes its keys from.
type keySource struct {
	paths   []string
	column  keyfile.Column
	printed bool // whether their lines go into one output
}

// eachBatch hashes the keys on all cores. It calls work for several batches at once,
// and then drain for one at a time, in order.
func (s *keySource) eachBatch(ctx context.Context, work, drain func(*batch) error) error {
	var joined input.Joined
	return input.Each(s.paths, func(file *input.File) error {
		table, err := s.column.Table(file)
		var header []byte
		if err == nil && s.printed {
			header, err = joined.Add(file, table)
		}
		if err != nil {
			return err
		}
		var ended error
		return parallel.Pipeline(ctx, func(b *batch) (err error) {
			switch b.header, header = header, nil; {
			case table == nil:
				b.block, err = file.Block(b.block)
				return err
			case ended != nil:
				return ended
			}
			ended = b.readRows(table)
			return nil
		}, func(b *batch) error {
			if table == nil {
				b.hashLines()
			}
			b.marks = resized(b.marks, len(b.hashes))
			return work(b)
		}, drain)
	})
}

func noWork(*batch) error { return nil }
