package sieve

import (
	"math/bits"
	"unsafe"
)

// A bitmap is a set of hashes with false positives. Like slot, it uses their high
// bits, which in a product are the good ones.
type bitmap []uint64

func newBitmap(size int) bitmap { return make(bitmap, tableSize(max(size/64, 512))) }

func (b bitmap) add(hash uint64) { b[slot(hash, len(b))] |= 1 << (hash >> 32 % 64) }

// has does without a check of bounds, which slot keeps to.
func (b bitmap) has(hash uint64) bool {
	return *(*uint64)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(b)), word*slot(hash, len(b))))&(1<<(hash>>32%64)) != 0
}

// tableSize returns a size above n for a table that slot indexes.
func tableSize(n int) int { return 1 << bits.Len(uint(n)) }

func slot(hash uint64, size int) int { return int(hash >> 32 * uint64(size) >> 32) }
