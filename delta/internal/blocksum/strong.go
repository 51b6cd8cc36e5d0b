// Package blocksum has the weak and strong sums of librsync's signatures.
package blocksum

import (
	"encoding/binary"

	"golang.org/x/crypto/blake2b"
	"golang.org/x/crypto/md4" //nolint:staticcheck // two kinds of signature demand it
)

// Lanes is the number of blocks that a [Strong] does best to be given at once.
const Lanes = 8

// A Digest holds a strong sum at its start.
type Digest = [blake2b.Size256]byte

// A Strong sets digests[i] to the sum of block i of data, for each of the digests.
type Strong func(digests []Digest, data []byte, blockSize int)

// MD4 is a [Strong] of 16 bytes.
func MD4(digests []Digest, data []byte, blockSize int) {
	hash := md4.New()
	for i := range digests {
		hash.Reset()
		_, _ = hash.Write(data[i*blockSize:][:blockSize])
		hash.Sum(digests[i][:0])
	}
}

// BLAKE2b is a [Strong] of 32 bytes.
func BLAKE2b(digests []Digest, data []byte, blockSize int) {
	for len(digests) > 0 {
		n := min(len(digests), vectorLanes())
		if n == 1 {
			digests[0] = blake2b.Sum256(data[:blockSize])
		} else {
			blake2bLanes(digests[:n], data, blockSize)
		}
		digests, data = digests[n:], data[n*blockSize:]
	}
}

var iv = [8]uint64{
	0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
	0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179,
}

// initial is the state of each lane for an unkeyed digest of 32 bytes.
var initial = func() (state [8][Lanes]uint64) {
	words := iv
	words[0] ^= 0x01010000 | blake2b.Size256
	for i, word := range words {
		for lane := range Lanes {
			state[i][lane] = word
		}
	}
	return state
}()

// blake2bLanes sums one block in each lane of a vector. Spare lanes repeat the last.
func blake2bLanes(digests []Digest, data []byte, blockSize int) {
	const piece = blake2b.BlockSize
	var (
		state       = initial
		heads, ends [Lanes]*byte
		padded      [Lanes][piece]byte
	)
	pieces := (blockSize - 1) / piece // before the last
	for lane := range Lanes {
		block := data[min(lane, len(digests)-1)*blockSize:][:blockSize]
		last := block[pieces*piece:]
		if heads[lane], ends[lane] = &block[0], &last[0]; len(last) < piece {
			copy(padded[lane][:], last)
			ends[lane] = &padded[lane][0]
		}
	}
	if pieces > 0 {
		compress(&state, &heads, pieces, piece, 0)
	}
	compress(&state, &ends, 1, uint64(blockSize), ^uint64(0))
	for lane := range digests {
		for i := range blake2b.Size256 / 8 {
			binary.LittleEndian.PutUint64(digests[lane][8*i:], state[i][lane])
		}
	}
}
