// Package blocked is the bit layout of the Bloom filters: a key sets one bit in
// each lane of one block of 64 bytes.
package blocked

import (
	"encoding/binary"
	"math/bits"

	"github.com/hashloom/hashloom/internal/mixhash"
)

// The size of a block, which is a cache line.
const (
	BlockBytes = 64
	BlockBits  = 8 * BlockBytes
)

// MaxBlocks keeps the bits of a hash that choose the block apart from those that
// choose within it.
const MaxBlocks = 1 << 32

// Secret makes the hash of filters differ from every other in hashloom. It is the
// first 64 fractional bits of the square roots of the primes from 3 to 41.
var Secret = mixhash.Secret{
	0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1, 0x510e527fade682d1,
	0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179, 0xcbbb9d5dc1059ed8,
	0x629a292a367cd507, 0x9159015a3070dd17, 0x152fecd8f70e5939, 0x67332667ffc00b31,
}

var salts = [16]uint32{
	0xd2e6b439, 0xf2a74de5, 0xa69e0d37, 0xe513270f, 0xa6a3a451, 0x8c5c7fd1, 0x928b2f33, 0xd23f0825,
	0x892f902b, 0x9818e811, 0xdd9dc9f9, 0x9531985d, 0x8ed90475, 0xe8e25d95, 0x81e74ef5, 0xb6f675cd,
}

// A Block is 512 bits. Bit i is bit i%8 of byte i/8.
type Block = [BlockBytes]byte

// Lanes is the number of parts of a block, and so of bits that a key sets.
type Lanes int

// The layouts. The second is the smaller for rates under about 0.02%.
const (
	Wide   Lanes = 8
	Narrow Lanes = 16
)

// Index returns which of a number of blocks a hash belongs to.
func Index(hash, blocks uint64) uint64 {
	index, _ := bits.Mul64(hash, blocks)
	return index
}

// Bit returns the bit of its block that a hash sets in a lane.
func (l Lanes) Bit(hash uint64, lane int) int {
	if l == Wide {
		return 64*lane + int(uint32(hash)*salts[2*lane]>>26)
	}
	return 32*lane + int(uint32(hash)*salts[lane]>>27)
}

// Has reports whether a block has all the bits of a hash. It is written out,
// because a branch or a loop would keep the CPU from overlapping cache misses.
func (l Lanes) Has(b *Block, hash uint64) bool {
	x := uint32(hash)
	if l == Wide {
		return wide(b, x, 0)&wide(b, x, 1)&wide(b, x, 2)&wide(b, x, 3)&wide(b, x, 4)&wide(b, x, 5)&wide(b, x, 6)&wide(b, x, 7)&1 != 0
	}
	return narrow(b, x, 0)&narrow(b, x, 1)&narrow(b, x, 2)&narrow(b, x, 3)&narrow(b, x, 4)&narrow(b, x, 5)&narrow(b, x, 6)&narrow(b, x, 7)&
		narrow(b, x, 8)&narrow(b, x, 9)&narrow(b, x, 10)&narrow(b, x, 11)&narrow(b, x, 12)&narrow(b, x, 13)&narrow(b, x, 14)&narrow(b, x, 15)&1 != 0
}

func wide(b *Block, x uint32, lane int) uint64 {
	return binary.LittleEndian.Uint64(b[8*lane:]) >> (x * salts[2*lane] >> 26)
}

func narrow(b *Block, x uint32, lane int) uint32 {
	return binary.LittleEndian.Uint32(b[4*lane:]) >> (x * salts[lane] >> 27)
}

// Add sets the bits of a hash in a block, and reports whether any was clear.
func (l Lanes) Add(b *Block, hash uint64) bool {
	var fresh uint64
	x := uint32(hash)
	if l == Wide {
		for i := 0; i < BlockBytes; i += 8 {
			old, bit := binary.LittleEndian.Uint64(b[i:i+8]), uint64(1)<<(x*salts[i/4]>>26)
			binary.LittleEndian.PutUint64(b[i:i+8], old|bit)
			fresh |= bit &^ old
		}
		return fresh != 0
	}
	for i := 0; i < BlockBytes; i += 4 {
		old, bit := binary.LittleEndian.Uint32(b[i:i+4]), uint32(1)<<(x*salts[i/4]>>27)
		binary.LittleEndian.PutUint32(b[i:i+4], old|bit)
		fresh |= uint64(bit &^ old)
	}
	return fresh != 0
}

// Fill returns the bits set in a block, and the chance that it seems to hold a
// key that was never added.
func (l Lanes) Fill(b *Block) (set int, rate float64) {
	rate = 1
	for i := 0; i < BlockBytes; i += 8 {
		word := binary.LittleEndian.Uint64(b[i:])
		low, high := bits.OnesCount32(uint32(word)), bits.OnesCount32(uint32(word>>32))
		set += low + high
		if l == Wide {
			rate *= float64(low+high) / 64
		} else {
			rate *= float64(low*high) / (32 * 32)
		}
	}
	return set, rate
}
