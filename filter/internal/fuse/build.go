package fuse

import (
	"context"
	"errors"
	"math/bits"
	"slices"

	"github.com/hashloom/hashloom/filter/internal/buckets"
	"github.com/hashloom/hashloom/internal/memory"
	"github.com/hashloom/hashloom/internal/mixhash"
	"github.com/hashloom/hashloom/internal/parallel"
)

// MaxKeys keeps the cells of a shard within 32 bits.
const MaxKeys = buckets.Count << 31

const (
	shardKeys   = 1 << 18 // the most keys to a shard, until there is a shard for each bucket
	maxAttempts = 1000
)

// Build returns a table of the hashes with cells of a number of bits. It depends
// on neither their order nor their repeats.
func Build(ctx context.Context, hashes *buckets.Set, census *buckets.Census, width uint64) (*Table, error) {
	shapes := make([]Shape, shardsFor(census.Sum(0, buckets.Count)))
	run := buckets.Count / len(shapes)
	for i := range shapes {
		shapes[i] = shapeFor(census.Sum(i*run, run))
	}
	t := &Table{Width: width}
	var err error
	if t.Bits, err = memory.Bytes(t.lay(shapes)); err != nil {
		return nil, err
	}
	return t, parallel.WithScratch(ctx, len(shapes), func(w *workshop, i int) (err error) {
		w.hashes = w.hashes[:0]
		for bucket := i * run; bucket < (i+1)*run; bucket++ {
			if w.hashes, err = w.reader.AppendDistinct(w.hashes, hashes, census, bucket); err != nil {
				return err
			}
		}
		s := &t.shards[i]
		if err := w.solve(&s.Shape); err != nil {
			return err
		}
		pack(t.Bits[s.start/8:], w.assign(&s.Shape), width)
		return nil
	})
}

func shardsFor(keys uint64) uint64 { return min(buckets.Count, uint64(1)<<bits.Len64(keys/shardKeys)) }

// Cells returns the cells that a number of keys take if they spread evenly.
func Cells(keys uint64) uint64 {
	shards := shardsFor(keys)
	return shards * uint64(shapeFor(keys/shards).Cells)
}

// shapeFor is the paper's sizing in integers: segments of 2^(log3.33(n) + 2.25)
// cells, and max(1.125, 0.875 + 5/log2(n)) cells a key.
func shapeFor(keys uint64) Shape {
	keys = max(keys, 2)
	whole := uint64(bits.Len64(keys) - 1)
	log := 256*whole + (keys<<8>>whole - 256) // 256 log2(keys), a little low
	segment := uint64(1) << min(18, (log+999)/444)
	cells := max(keys+keys/8, keys*7/8+keys*5*256/log)
	return Shape{Cells: uint32(max(3, (cells+segment-1)/segment) * segment), Segment: uint32(segment)}
}

// A workshop is the memory in which one goroutine builds shard after shard.
type workshop struct {
	reader buckets.Reader
	hashes []uint64
	xors   []uint64 // for each cell, of the hashes that touch it
	counts []uint32 // for each cell, how many do
	queue  []uint32 // cells that one hash alone touched
	order  []uint32 // the cell that each hash owns, in the order of peeling
}

func zeroed[T any](array []T, n uint32) []T {
	array = slices.Grow(array[:0], int(n))[:n]
	clear(array)
	return array
}

// solve finds a multiplier with which every hash gets a cell of its own.
func (w *workshop) solve(s *Shape) error {
	segment := s.Segment
	for attempt := range uint64(maxAttempts) {
		s.Multiplier = mixhash.Fold(attempt+1, 0x9e3779b97f4a7c15) | 1
		// Some sizes have too few segments to peel at all often, and shorter ones do.
		s.Segment = max(1, segment>>(attempt%3))
		if w.peel(s) {
			return nil
		}
	}
	return errors.New("no fuse filter was found for these keys")
}

// peel takes away, again and again, a hash that is alone in one of its cells.
func (w *workshop) peel(s *Shape) bool {
	w.xors, w.counts, w.queue = zeroed(w.xors, s.Cells), zeroed(w.counts, s.Cells), zeroed(w.queue, s.Cells+1)
	xors, counts, queue, order := w.xors, w.counts, w.queue, w.order[:0]
	for _, hash := range w.hashes {
		a, b, c := s.cells(hash)
		xors[a], counts[a] = xors[a]^hash, counts[a]+1
		xors[b], counts[b] = xors[b]^hash, counts[b]+1
		xors[c], counts[c] = xors[c]^hash, counts[c]+1
	}
	// A cell is written to the queue every time and kept only if it is wanted,
	// because no branch could predict which.
	tail := 0
	offer := func(cell uint64) {
		queue[tail] = uint32(cell)
		tail += isOne(counts[cell])
	}
	for cell := range uint64(s.Cells) {
		offer(cell)
	}
	for head := 0; head < tail; head++ { //nolint:intrange // the tail moves
		own := queue[head]
		if counts[own] != 1 {
			continue
		}
		hash := xors[own]
		a, b, c := s.cells(hash)
		xors[a], counts[a] = xors[a]^hash, counts[a]-1
		xors[b], counts[b] = xors[b]^hash, counts[b]-1
		xors[c], counts[c] = xors[c]^hash, counts[c]-1
		offer(a)
		offer(b)
		offer(c)
		xors[own], order = hash, append(order, own)
	}
	w.order = order
	return len(order) == len(w.hashes)
}

func isOne(count uint32) int {
	if count == 1 {
		return 1
	}
	return 0
}

// assign returns the values of the cells, set in the reverse order of peeling.
func (w *workshop) assign(s *Shape) []uint32 {
	values := w.counts // all zero after peeling
	for _, own := range slices.Backward(w.order) {
		hash := w.xors[own]
		a, b, c := s.cells(hash)
		values[own] = uint32(hash) ^ values[a] ^ values[b] ^ values[c]
	}
	return values
}

// pack writes the low bits of each value, and touches no byte beyond them.
func pack(to []byte, values []uint32, width uint64) {
	var pending, size uint64
	at := 0
	for _, value := range values {
		pending |= uint64(value) & (1<<width - 1) << size
		for size += width; size >= 8; size -= 8 {
			to[at], pending = byte(pending), pending>>8
			at++
		}
	}
	if size > 0 {
		to[at] = byte(pending)
	}
}
