// Package keyhash holds the functions that turn a key into a number.
package keyhash

import (
	"crypto/md5"
	"encoding/binary"
	"math"
	"strings"

	"github.com/zeebo/xxh3"
	"golang.org/x/crypto/blake2b"

	"github.com/hashloom/hashloom/internal/view"
)

// A Func names a hash function. It is not a func value because a key passed to
// one escapes, and the caller would then allocate.
type Func uint8

// The hash functions, as docs/profiles-spec.md defines them. All are unseeded.
const (
	XXH3 Func = iota
	XXH64
	BLAKE2b
	MD5
	CRC32
	TwemproxyFNV
	KafkaMurmur2
	RedisSlot
)

// Sum returns the hash of key.
func (f Func) Sum(key string) uint64 {
	switch f {
	case XXH64:
		return sumXXH64(key)
	case BLAKE2b:
		return sumBLAKE2b(key)
	case MD5:
		return sumMD5(key)
	case CRC32:
		return uint64(^ieee.update(math.MaxUint32, key))
	case TwemproxyFNV:
		return uint64(twemproxyFNV(key))
	case KafkaMurmur2:
		return uint64(murmur2(key) & math.MaxInt32)
	case RedisSlot:
		return uint64(crc16(key)) & RedisSlot.Max()
	}
	return xxh3.HashString(key)
}

// Bits returns the width of the hash.
func (f Func) Bits() int {
	return [...]int{XXH3: 64, XXH64: 64, BLAKE2b: 64, MD5: 32, CRC32: 32, TwemproxyFNV: 32, KafkaMurmur2: 31, RedisSlot: 14}[f]
}

// Max returns the highest hash.
func (f Func) Max() uint64 { return math.MaxUint64 >> (64 - f.Bits()) }

// A Hasher is a function, and the part of a key that it is applied to.
type Hasher struct {
	Func
	// Tag is empty, or the two bytes that enclose a hash tag.
	Tag string
}

// Sum returns the hash of the key's tag: what lies between the first opening byte
// and the first closing one after it, or the whole key if that is nothing.
func (h *Hasher) Sum(key string) uint64 {
	if h.Tag != "" {
		if start := strings.IndexByte(key, h.Tag[0]) + 1; start > 0 {
			if length := strings.IndexByte(key[start:], h.Tag[1]); length > 0 {
				key = key[start : start+length]
			}
		}
	}
	if h.Func == XXH64 { // quick enough for a call to count
		return sumXXH64(key)
	}
	return h.Func.Sum(key)
}

func sumBLAKE2b(key string) uint64 {
	digest := blake2b.Sum512(view.Bytes(key))
	return binary.LittleEndian.Uint64(digest[:])
}

func sumMD5(key string) uint64 {
	digest := md5.Sum(view.Bytes(key))
	return uint64(binary.LittleEndian.Uint32(digest[:]))
}

// twemproxyFNV is what twemproxy calls fnv1a_64: it keeps 32 bits of that hash,
// and reads the bytes as signed.
func twemproxyFNV(key string) uint32 {
	if key == "" {
		return 0
	}
	hash := uint32(0x84222325)
	for i := range len(key) {
		hash = (hash ^ uint32(int8(key[i]))) * 0x1b3
	}
	return hash
}

func murmur2(key string) uint32 {
	const m = 0x5bd1e995
	hash, rest := 0x9747b28c^uint32(len(key)), view.Bytes(key)
	for ; len(rest) >= 4; rest = rest[4:] {
		k := binary.LittleEndian.Uint32(rest) * m
		hash = hash*m ^ (k^k>>24)*m
	}
	hash = uint32(keepIf(len(rest) > 0, uint64((hash^uint32(lastBytes(key, len(rest))))*m), uint64(hash)))
	hash = (hash ^ hash>>13) * m
	return hash ^ hash>>15
}

// lastBytes returns the last n bytes of key as a little-endian number, for n
// below 8, without a branch on n.
func lastBytes(key string, n int) (word uint64) {
	if len(key) >= 8 {
		return binary.LittleEndian.Uint64(view.Bytes(key[len(key)-8:])) >> 8 >> ((7 - n) * 8 & 63)
	}
	for i := range n {
		word = word<<8 | uint64(key[len(key)-1-i])
	}
	return word
}
