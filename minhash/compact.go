package minhash

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// A value's own low byte would not do: it depends on one byte of the item's hash.
const compactMultiplier = 0x9e3779b1

// AppendCompact appends one byte for each value of s. Such compact signatures
// compare almost as well as whole ones, with [Agreement], and cannot be merged.
func (s Signature) AppendCompact(dst []byte) []byte {
	dst = slices.Grow(dst, len(s))[:len(dst)+len(s)]
	out := dst[len(dst)-len(s):]
	for i := compactVector(out, s); i < len(s); i++ {
		out[i] = byte(s[i] * compactMultiplier >> 24)
	}
	return dst
}

// Agreement counts the places at which two compact signatures are equal. Of
// unequal values, 1 in 256 has an equal byte. It panics if the sizes differ.
func Agreement(a, b []byte) int {
	const low = 0x7f7f7f7f7f7f7f7f
	mustMatch(len(a), len(b))
	equal, i := 0, 0
	for ; i+8 <= len(a); i += 8 {
		x := binary.LittleEndian.Uint64(a[i:]) ^ binary.LittleEndian.Uint64(b[i:])
		equal += bits.OnesCount64(^(x&low + low | x | low))
	}
	for ; i < len(a); i++ {
		if a[i] == b[i] {
			equal++
		}
	}
	return equal
}
