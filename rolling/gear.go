package rolling

import (
	"bytes"
	"crypto/md5"
	"encoding/binary"
	"sync"
)

// A Table gives each byte a random word.
type Table [256]uint64

// DefaultTable returns FastCDC's table: word i is the first 8 bytes, big-endian,
// of the MD5 of 64 bytes of value i.
func DefaultTable() Table { return *defaultTable() }

var defaultTable = sync.OnceValue(func() *Table {
	var table Table
	for i := range table {
		sum := md5.Sum(bytes.Repeat([]byte{byte(i)}, 64))
		table[i] = binary.BigEndian.Uint64(sum[:])
	}
	return &table
})

func chooseTable(table *Table) Table {
	if table == nil {
		return DefaultTable()
	}
	return *table
}

// A Gear is the hash h = 2*h + table[b], starting from 0. It needs no window:
// bit j depends on the latest j+1 bytes alone.
type Gear struct {
	table Table
	hash  uint64
}

// NewGear returns a gear hash at the start of a stream. A nil table stands for
// [DefaultTable].
func NewGear(table *Table) *Gear { return &Gear{table: chooseTable(table)} }

// Reset goes back to the start of a stream.
func (g *Gear) Reset() { g.hash = 0 }

// Roll takes in b and returns the hash.
func (g *Gear) Roll(b byte) uint64 {
	g.hash = 2*g.hash + g.table[b]
	return g.hash
}

// RollBatch sets hashes[i] to Roll(data[i]) for all of data.
func (g *Gear) RollBatch(data []byte, hashes []uint64) {
	hash := g.hash
	hashes = hashes[:len(data):len(hashes)]
	for i, b := range data {
		hash = 2*hash + g.table[b]
		hashes[i] = hash
	}
	g.hash = hash
}
