// Package blocksum has the weak and strong sums of librsync's signatures.
package blocksum

import (
	"golang.org/x/crypto/blake2b"
	"golang.org/x/crypto/md4" //nolint:staticcheck // two kinds of signature demand it
)

// Lanes is the most blocks that a [Strong] takes at once, and the fastest number.
const Lanes = 8

// A Digest holds a strong sum at its start.
type Digest = [blake2b.Size256]byte

// A Strong sets digests[i] to the sum of block i of data, for each of the digests.
type Strong func(digests []Digest, data []byte, blockSize int)

// MD4 is a [Strong] of 16 bytes.
func MD4(digests []Digest, data []byte, blockSize int) {
	for i := md4Vector(digests, data, blockSize); i < len(digests); i++ {
		hash := md4.New()
		_, _ = hash.Write(data[i*blockSize:][:blockSize])
		hash.Sum(digests[i][:0])
	}
}

// BLAKE2b is a [Strong] of 32 bytes.
func BLAKE2b(digests []Digest, data []byte, blockSize int) {
	for i := blake2bVector(digests, data, blockSize); i < len(digests); i++ {
		digests[i] = blake2b.Sum256(data[i*blockSize:][:blockSize])
	}
}
