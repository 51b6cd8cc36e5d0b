package keyhash

import (
	"encoding/binary"
	"math/bits"

	"github.com/cespare/xxhash/v2"

	"github.com/hashloom/hashloom/internal/view"
)

const (
	prime1 = 0x9e3779b185ebca87
	prime2 = 0xc2b2ae3d27d4eb4f
	prime3 = 0x165667b19e3779f9
	prime4 = 0x85ebca77c2b2ae63
	prime5 = 0x27d4eb2f165667c5
)

// sumXXH64 does every step that a key of 8 to 31 bytes might need, and keeps the
// results of those that it does need. The library branches on the length, and on
// keys of mixed length spends most of its time on wrong guesses.
func sumXXH64(key string) uint64 {
	n := len(key)
	if n < 8 || n > 31 {
		return xxhash.Sum64String(key)
	}
	b := view.Bytes(key)
	h := absorb8(prime5+uint64(n), binary.LittleEndian.Uint64(b))
	if n >= 16 {
		h = absorb8(h, binary.LittleEndian.Uint64(b[8:]))
	}
	h = keepIf(n >= 24, absorb8(h, binary.LittleEndian.Uint64(b[n&^7-8:])), h)

	tail := binary.LittleEndian.Uint64(b[n-8:]) >> (-n * 8 & 63)
	h = keepIf(n&4 != 0, bits.RotateLeft64(h^uint64(uint32(tail))*prime1, 23)*prime2+prime3, h)
	tail >>= 8 * uint(n&4)
	h1 := absorb1(h, byte(tail))
	h2 := absorb1(h1, byte(tail>>8))
	h3 := absorb1(h2, byte(tail>>16))
	h = keepIf(n&2 != 0, keepIf(n&1 != 0, h3, h2), keepIf(n&1 != 0, h1, h))

	h = (h ^ h>>33) * prime2
	h = (h ^ h>>29) * prime3
	return h ^ h>>32
}

func absorb8(h, word uint64) uint64 {
	return bits.RotateLeft64(h^bits.RotateLeft64(word*prime2, 31)*prime1, 27)*prime1 + prime4
}

func absorb1(h uint64, b byte) uint64 { return bits.RotateLeft64(h^uint64(b)*prime5, 11) * prime1 }

// keepIf compiles to a conditional move.
func keepIf(condition bool, yes, no uint64) uint64 {
	if condition {
		return yes
	}
	return no
}
