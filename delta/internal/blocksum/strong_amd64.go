//go:build !purego

package blocksum

import (
	"encoding/binary"

	"golang.org/x/crypto/blake2b"

	"github.com/hashloom/hashloom/internal/cpu"
)

// blockOf returns a lane's block. Spare lanes repeat the last.
func blockOf(lane, blocks int, data []byte, blockSize int) []byte {
	return data[min(lane, blocks-1)*blockSize:][:blockSize]
}

// blake2bVector sums the blocks that vectors are faster for, and returns their number.
func blake2bVector(digests []Digest, data []byte, blockSize int) (done int) {
	lanes := [...]int{cpu.Plain: 0, cpu.AVX2: Lanes / 2, cpu.AVX512: Lanes}[cpu.Active]
	for lanes > 0 && len(digests)-done > 1 {
		n := min(len(digests)-done, lanes)
		blake2bLanes(digests[done:][:n], data[done*blockSize:], blockSize)
		done += n
	}
	return done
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

// blake2bLanes sums one block in each lane of a vector.
func blake2bLanes(digests []Digest, data []byte, blockSize int) {
	const piece = blake2b.BlockSize
	var (
		state       = initial
		heads, ends [Lanes]*byte
		padded      [Lanes][piece]byte
	)
	pieces := (blockSize - 1) / piece // before the last
	for lane := range Lanes {
		block := blockOf(lane, len(digests), data, blockSize)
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

func compress(state *[8][Lanes]uint64, messages *[Lanes]*byte, pieces int, counter, final uint64) {
	if cpu.Active == cpu.AVX512 {
		compressAVX512(state, &iv, messages, pieces, counter, final)
	} else {
		compressAVX2(state, &iv, messages, pieces, counter, final)
	}
}

// md4Vector is like blake2bVector.
func md4Vector(digests []Digest, data []byte, blockSize int) (done int) {
	if cpu.Active == cpu.Plain || len(digests) == 0 {
		return 0
	}
	const piece, lengthBytes = 64, 8
	var (
		state       [4][Lanes]uint32
		heads, ends [Lanes]*byte
		padded      [Lanes][2 * piece]byte
	)
	pieces, endPieces := blockSize/piece, (blockSize%piece+lengthBytes)/piece+1
	for lane := range Lanes {
		for i, word := range [...]uint32{0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476} {
			state[i][lane] = word
		}
		block, end := blockOf(lane, len(digests), data, blockSize), padded[lane][:endPieces*piece]
		end[copy(end, block[pieces*piece:])] = 0x80
		binary.LittleEndian.PutUint64(end[len(end)-lengthBytes:], 8*uint64(blockSize))
		heads[lane], ends[lane] = &block[0], &end[0]
	}
	if pieces > 0 {
		md4AVX2(&state, &heads, pieces)
	}
	md4AVX2(&state, &ends, endPieces)
	for lane := range digests {
		for i := range state {
			binary.LittleEndian.PutUint32(digests[lane][4*i:], state[i][lane])
		}
	}
	return len(digests)
}
