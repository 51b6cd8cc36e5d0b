package keyhash

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// This is XXH3's rule for keys of 17 to 32 bytes, in pieces small enough to
// inline: Finish(key, Head(key)+Tail(key)). Many keys are of that length, and
// the call into the library is a fifth of a whole lookup.

// IsMedium reports whether Head, Tail and Finish apply to key.
func IsMedium(key string) bool { return uint(len(key)-17) < 16 }

// Head mixes the first 16 bytes of a medium key.
func Head(key string) uint64 { return mix16(key, 0, 0xbe4ba423396cfeb8, 0x1cad21f72c81017c) }

// Tail mixes the last 16 bytes of a medium key.
func Tail(key string) uint64 { return mix16(key, len(key)-16, 0xdb979083e96dd4de, 0x1f67b3b7a4a44072) }

// Finish turns the sum of Head and Tail into the hash.
func Finish(key string, sum uint64) uint64 {
	sum += uint64(len(key)) * 0x9e3779b185ebca87
	sum = (sum ^ sum>>37) * 0x165667919e3779f9
	return sum ^ sum>>32
}

func mix16(key string, offset int, secret0, secret1 uint64) uint64 {
	block := (*[16]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(key)), offset))
	hi, lo := bits.Mul64(binary.LittleEndian.Uint64(block[:])^secret0, binary.LittleEndian.Uint64(block[8:])^secret1)
	return hi ^ lo
}
