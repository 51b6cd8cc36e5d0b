package filter

import (
	"io"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/hashloom/hashloom/filter/internal/blocked"
	"github.com/hashloom/hashloom/internal/view"
)

const stripes = 256

// A Concurrent is a [Bloom] that any number of goroutines may use at once. Of all
// the callers that add a key, at most one hears that it is new. Queries, and adds
// of keys already there, take no lock.
type Concurrent struct {
	// Setting each word atomically would not do: two callers could each set some
	// of a key's bits, and both hear "new".
	stripes [stripes]stripe
	bloom   *Bloom
}

// A stripe guards the writes to some of the blocks, in a cache line of its own.
type stripe struct {
	sync.Mutex
	added uint64 // and not yet in the Bloom's count
	_     [blocked.BlockBytes - 16]byte
}

// NewConcurrent returns an empty filter.
func NewConcurrent(config Config) (*Concurrent, error) {
	bloom, err := NewBloom(config)
	if err != nil {
		return nil, err
	}
	return bloom.Concurrent(), nil
}

// Concurrent returns the filter in its concurrent form, which takes over its
// memory: f itself must not be used afterwards.
func (f *Bloom) Concurrent() *Concurrent { return &Concurrent{bloom: f} }

type words = [blocked.BlockBytes / 8]uint64

func (f *Concurrent) locate(hash uint64) (block *words, mask words) {
	f.bloom.array.Lanes.Add((*blocked.Block)(unsafe.Pointer(&mask)), hash)
	return (*words)(unsafe.Pointer(f.bloom.array.Block(hash))), mask
}

func covers(block, mask *words) bool {
	var missing uint64
	for i := range block {
		missing |= mask[i] &^ atomic.LoadUint64(&block[i])
	}
	return missing == 0
}

func (f *Concurrent) has(hash uint64) bool {
	block, mask := f.locate(hash)
	return covers(block, &mask)
}

func (f *Concurrent) add(hash uint64) bool {
	block, mask := f.locate(hash)
	if covers(block, &mask) {
		return false
	}
	s := &f.stripes[uintptr(unsafe.Pointer(block))/blocked.BlockBytes%stripes]
	s.Lock()
	fresh := false
	for i, bits := range mask {
		if old := block[i]; bits&^old != 0 {
			atomic.StoreUint64(&block[i], old|bits)
			fresh = true
		}
	}
	s.added += view.Bit[uint64](fresh)
	s.Unlock()
	return fresh
}

// Has reports whether key may have been added.
func (f *Concurrent) Has(key string) bool { return f.has(Hash(key)) }

// HasBytes is [Concurrent.Has] for bytes.
func (f *Concurrent) HasBytes(key []byte) bool { return f.Has(view.String(key)) }

// Add adds key, and reports whether it was new.
func (f *Concurrent) Add(key string) bool { return f.add(Hash(key)) }

// AddBytes is [Concurrent.Add] for bytes.
func (f *Concurrent) AddBytes(key []byte) bool { return f.Add(view.String(key)) }

// HasBatch sets found[i] to Has(keys[i]).
func (f *Concurrent) HasBatch(keys []string, found []bool) {
	var hashes hashBatch
	for i := 0; i < len(keys); i += batchSize {
		f.HasHashes(hashes.of(keys[i:]), found[i:])
	}
}

// HasHashes is [Concurrent.HasBatch] for the results of [Hash].
func (f *Concurrent) HasHashes(hashes []uint64, found []bool) {
	for start := 0; start < len(hashes); start += batchSize {
		for i, hash := range f.bloom.array.Prefetch(head(hashes[start:], batchSize)) {
			found[start+i] = f.has(hash)
		}
	}
}

// AddBatch adds the keys.
func (f *Concurrent) AddBatch(keys []string) { f.AddBatchNew(keys, nil) }

// AddBatchNew adds the keys in order and, unless fresh is nil, sets fresh[i] to
// whether keys[i] was new.
func (f *Concurrent) AddBatchNew(keys []string, fresh []bool) {
	var hashes hashBatch
	for start := 0; start < len(keys); start += batchSize {
		for i, hash := range f.bloom.array.HashAndPrefetch(head(keys[start:], batchSize), hashes[:]) {
			if added := f.add(hash); fresh != nil {
				fresh[start+i] = added
			}
		}
	}
}

// pause holds up all adds until resume, and brings the count up to date.
func (f *Concurrent) pause() *Bloom {
	for i := range f.stripes {
		f.stripes[i].Lock()
		f.bloom.count += f.stripes[i].added
		f.stripes[i].added = 0
	}
	return f.bloom
}

func (f *Concurrent) resume() {
	for i := range f.stripes {
		f.stripes[i].Unlock()
	}
}

// Info describes the filter.
func (f *Concurrent) Info() Info {
	defer f.resume()
	return f.pause().Info()
}

// Estimate reads all the bits. New keys wait meanwhile.
func (f *Concurrent) Estimate() Estimate {
	defer f.resume()
	return f.pause().Estimate()
}

// WriteTo writes the file of a [Bloom]. New keys wait meanwhile.
func (f *Concurrent) WriteTo(w io.Writer) (int64, error) {
	defer f.resume()
	return f.pause().WriteTo(w)
}
