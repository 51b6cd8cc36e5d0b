package blocked

import (
	"encoding/binary"
	"unsafe"

	"github.com/hashloom/hashloom/internal/prefetch"
)

const (
	prefetchStep = 128     // keys between prefetches; plain Go waits for each lot, so they are many
	cachedBlocks = 1 << 13 // an array up to this size gains nothing from prefetching
)

// An Array is the blocks of one filter.
type Array struct {
	Blocks []Block
	Lanes  Lanes
}

// Over returns the array that bits holds, which is at least one block.
func Over(bits []byte, lanes Lanes) Array {
	return Array{unsafe.Slice((*Block)(bits), len(bits)/BlockBytes), lanes}
}

// Bytes returns the memory of the blocks.
func (a *Array) Bytes() []byte { return unsafe.Slice(&a.Blocks[0][0], len(a.Blocks)*BlockBytes) }

// Block returns the block of a hash.
func (a *Array) Block(hash uint64) *Block { return &a.Blocks[Index(hash, uint64(len(a.Blocks)))] }

// Prefetch asks for the blocks of the hashes, and returns the hashes.
func (a *Array) Prefetch(hashes []uint64) []uint64 {
	if len(a.Blocks) <= cachedBlocks {
		return hashes
	}
	var addresses [prefetchStep]unsafe.Pointer
	for start := 0; start < len(hashes); start += prefetchStep {
		step := hashes[start:min(start+prefetchStep, len(hashes))]
		for i, hash := range step {
			addresses[i] = unsafe.Pointer(a.Block(hash))
		}
		prefetch.Lines(addresses[:len(step)])
	}
	return hashes
}

func (a *Array) hashAndPrefetchGo(keys []string, hashes []uint64) []uint64 {
	for start := 0; start < len(keys); start += prefetchStep {
		end := min(start+prefetchStep, len(keys))
		for i := start; i < end; i++ {
			hashes[i] = Secret.Sum(keys[i])
		}
		a.Prefetch(hashes[start:end])
	}
	return hashes[:len(keys)]
}

// tiny has nothing to prefetch.
var tiny = Array{Blocks: make([]Block, 1)}

// HashAll hashes keys into the start of hashes, which it returns.
func HashAll(keys []string, hashes []uint64) []uint64 { return tiny.HashAndPrefetch(keys, hashes) }

// Or sets the bits that are set in another array of the same size.
func (a *Array) Or(other *Array) {
	for i := range a.Blocks {
		to, from := &a.Blocks[i], &other.Blocks[i]
		for j := 0; j < BlockBytes; j += 8 {
			binary.NativeEndian.PutUint64(to[j:j+8], binary.NativeEndian.Uint64(to[j:j+8])|binary.NativeEndian.Uint64(from[j:j+8]))
		}
	}
}

func (a *Array) hasGo(hashes []uint64, found []bool) {
	for i, hash := range hashes {
		found[i] = a.Lanes.Has(a.Block(hash), hash)
	}
}

func (a *Array) addGo(hashes []uint64, fresh []bool) (count uint64) {
	for i, hash := range hashes {
		if fresh[i] = a.Lanes.Add(a.Block(hash), hash); fresh[i] {
			count++
		}
	}
	return count
}

func (a *Array) hasKeyGo(key string) bool {
	hash := Secret.Sum(key)
	return a.Lanes.Has(a.Block(hash), hash)
}

func (a *Array) addKeyGo(key string) bool {
	hash := Secret.Sum(key)
	return a.Lanes.Add(a.Block(hash), hash)
}
