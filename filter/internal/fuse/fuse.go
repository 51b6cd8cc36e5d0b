// Package fuse is the binary fuse filter of Graf and Lemire ("Binary Fuse
// Filters: Fast and Smaller Than Xor Filters", 2022), cut into shards that are
// each built in cache. A key is present if its three cells XOR to its fingerprint.
package fuse

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"unsafe"

	"github.com/hashloom/hashloom/internal/prefetch"
)

const (
	maxWidth = 32
	slack    = 8 // bytes after the last cell, so that any cell can be read as a word
)

// A Shape is the parameters of one shard, as a file stores them.
type Shape struct {
	Multiplier uint64 // odd
	Cells      uint32 // a whole number of segments, at least three
	Segment    uint32 // cells in one; a power of two
}

// cells returns the three cells of a hash, which lie in consecutive segments.
func (s *Shape) cells(hash uint64) (a, b, c uint64) {
	x := hash * s.Multiplier
	x ^= x >> 32
	segment := uint64(s.Segment)
	a, _ = bits.Mul64(x, uint64(s.Cells)-2*segment)
	return a, (a + segment) ^ x>>18&(segment-1), (a + 2*segment) ^ x&(segment-1)
}

type shard struct {
	Shape
	start uint64 // its first bit, which begins a byte
}

// A Table is the cells of all the shards.
type Table struct {
	Width  uint64 // bits in a cell
	Bits   []byte
	shards []shard
}

// lay places shards one after another, and returns the bytes that they need.
func (t *Table) lay(shapes []Shape) (size uint64) {
	t.shards = make([]shard, len(shapes))
	for i, shape := range shapes {
		t.shards[i] = shard{shape, 8 * size}
		size += (uint64(shape.Cells)*t.Width + 7) / 8
	}
	return size + slack
}

// Restore returns the table that has these parts, if they agree.
func Restore(width uint64, shapes []Shape, cells []byte) (*Table, error) {
	t := &Table{Width: width, Bits: cells}
	sound := width >= 1 && width <= maxWidth && len(shapes) > 0 && t.lay(shapes) == uint64(len(cells))
	for _, s := range shapes {
		sound = sound && bits.OnesCount32(s.Segment) == 1 && s.Cells%s.Segment == 0 && s.Cells/s.Segment >= 3
	}
	if !sound {
		return nil, errors.New("the shards of the fuse filter do not match its cells")
	}
	return t, nil
}

// Shapes returns the parameters of the shards.
func (t *Table) Shapes() []Shape {
	shapes := make([]Shape, len(t.shards))
	for i, s := range t.shards {
		shapes[i] = s.Shape
	}
	return shapes
}

func (t *Table) shard(hash uint64) *shard {
	index, _ := bits.Mul64(hash, uint64(len(t.shards)))
	return &t.shards[index]
}

// address returns the byte that holds a bit. Restore has checked that all are in range.
func (t *Table) address(bit uint64) unsafe.Pointer {
	return unsafe.Add(unsafe.Pointer(unsafe.SliceData(t.Bits)), bit/8)
}

func (t *Table) read(bit uint64) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(t.address(bit))[:]) >> (bit % 8)
}

// Has reports whether the cells of a hash XOR to its low bits.
func (t *Table) Has(hash uint64) bool {
	s := t.shard(hash)
	a, b, c := s.cells(hash)
	return (hash^t.read(s.start+a*t.Width)^t.read(s.start+b*t.Width)^t.read(s.start+c*t.Width))<<(-t.Width&63) == 0
}

const (
	batchSize    = 128
	prefetchStep = 32
	cachedBytes  = 512 << 10 // a table up to this size gains nothing from prefetching
)

// HasBatch is Has for each of the hashes.
func (t *Table) HasBatch(hashes []uint64, found []bool) {
	if len(t.Bits) <= cachedBytes {
		for i, hash := range hashes {
			found[i] = t.Has(hash)
		}
		return
	}
	var places [batchSize][3]uint64
	var addresses [3 * prefetchStep]unsafe.Pointer
	for ; len(hashes) > 0; hashes, found = hashes[min(len(hashes), batchSize):], found[min(len(hashes), batchSize):] {
		batch := hashes[:min(len(hashes), batchSize)]
		for start := 0; start < len(batch); start += prefetchStep {
			step := batch[start:min(start+prefetchStep, len(batch))]
			for i, hash := range step {
				s := t.shard(hash)
				a, b, c := s.cells(hash)
				a, b, c = s.start+a*t.Width, s.start+b*t.Width, s.start+c*t.Width
				p := &places[start+i]
				p[0], p[1], p[2] = a, b, c
				addresses[3*i], addresses[3*i+1], addresses[3*i+2] = t.address(a), t.address(b), t.address(c)
			}
			prefetch.Lines(addresses[:3*len(step)])
		}
		for i, hash := range batch {
			p := &places[i]
			found[i] = (hash^t.read(p[0])^t.read(p[1])^t.read(p[2]))<<(-t.Width&63) == 0
		}
	}
}
