package minhash

import (
	"cmp"
	"hash/maphash"
	"slices"
	"sync"
	"unsafe"

	"github.com/hashloom/hashloom/internal/memory"
	"github.com/hashloom/hashloom/internal/prefetch"
)

// MaxIndexLen is the limit on the keys of an [Index].
const MaxIndexLen = 1 << 29

const (
	pageLen    = 255 // compact signatures are held in pages, so growing copies none
	probeSlots = 16  // read at once
	usualBands = 44  // a query with more allocates
)

// IndexConfig says what an index is to find. The zero value is a good default.
type IndexConfig struct {
	Threshold float64 // 0 means DefaultThreshold
	Size      int     // of the signatures; 0 means DefaultSize
}

// A Match is a key with the estimated similarity of its set.
type Match[K comparable] struct {
	Key        K
	Similarity float64
}

// An Index finds the signatures that are like a given one, by locality-sensitive
// hashing. Changes show at once. By default it holds about 200 bytes for each
// key. Queries may run concurrently with each other, but not with a change.
type Index[K comparable] struct {
	banding Banding
	layout  layout
	seed    maphash.Seed

	// Entries are numbered from 0 without gaps.
	keys     []K
	pages    [][]byte
	capacity int
	tables   []table // one for each band, and a last one for the keys
}

// NewIndex returns an empty index.
func NewIndex[K comparable](config IndexConfig) (*Index[K], error) {
	banding, err := BandingFor(config.Size, cmp.Or(config.Threshold, DefaultThreshold))
	if err != nil {
		return nil, err
	}
	ix := &Index[K]{
		banding: banding, layout: newLayout(cmp.Or(config.Size, DefaultSize), banding.Rows),
		seed:   maphash.MakeSeed(),
		tables: make([]table, banding.Bands+1),
	}
	for band := range banding.Bands {
		ix.tables[band].hashOf = func(entry uint32) uint64 { return ix.layout.hash(ix.compact(entry), band) }
	}
	ix.tables[banding.Bands].hashOf = func(entry uint32) uint64 { return maphash.Comparable(ix.seed, ix.keys[entry]) }
	ix.grow()
	return ix, nil
}

// Len returns the number of keys.
func (ix *Index[K]) Len() int { return len(ix.keys) }

// compact returns an entry's compact signature, after which 8 bytes can be read.
func (ix *Index[K]) compact(entry uint32) []byte {
	return ix.pages[entry/pageLen][int(entry%pageLen)*ix.layout.size:][:ix.layout.size]
}

func (ix *Index[K]) grow() {
	ix.capacity = min(max(64, ix.capacity+ix.capacity/6), MaxIndexLen)
	ix.keys = append(make([]K, 0, ix.capacity), ix.keys...)
	hashes := make([]uint64, len(ix.keys))
	// One array can be on huge pages. A probe may fetch a line past its table.
	size := ix.capacity + ix.capacity/4
	slots := memory.Make[uint32](len(ix.tables)*size + probeSlots)
	for i := range ix.tables {
		t := &ix.tables[i]
		t.reset(slots[i*size:][:size], ix.capacity)
		for entry := range hashes { // in a loop of their own, the cache misses overlap
			hashes[entry] = t.hashOf(uint32(entry))
		}
		for entry, hash := range hashes {
			t.insert(hash, uint32(entry))
		}
	}
}

// Insert gives key the signature, in place of any that it had. An empty signature
// matches nothing, so its key is not held. It panics on a signature of another
// size, and past [MaxIndexLen].
func (ix *Index[K]) Insert(key K, s Signature) {
	mustMatch(len(s), ix.layout.values)
	if ix.Delete(key); s.Empty() {
		return
	}
	if len(ix.keys) == MaxIndexLen {
		panic("minhash: the index is full")
	} else if len(ix.keys) == ix.capacity {
		ix.grow()
	}
	if len(ix.keys) == len(ix.pages)*pageLen {
		ix.pages = append(ix.pages, make([]byte, pageLen*ix.layout.size+8))
	}
	entry := uint32(len(ix.keys))
	ix.keys = append(ix.keys, key)
	var compactBuffer [2 * DefaultSize]byte
	copy(ix.compact(entry), ix.layout.pack(compactBuffer[:0], s))
	var buffer [usualBands]uint64
	hashes := append(ix.approach(buffer[:0], ix.compact(entry)), maphash.Comparable(ix.seed, key))
	for i, hash := range hashes {
		ix.tables[i].insert(hash, entry)
	}
}

// approach appends the hash of each band, and starts to fetch its slot.
func (ix *Index[K]) approach(hashes []uint64, compact []byte) []uint64 {
	var buffer [2 * usualBands]unsafe.Pointer
	slots := buffer[:0]
	for band := range ix.banding.Bands {
		hash, t := ix.layout.hash(compact, band), &ix.tables[band]
		home := unsafe.Pointer(&t.slots[t.home(hash)])
		hashes, slots = append(hashes, hash), append(slots, home, unsafe.Add(home, 4*(probeSlots-1)))
	}
	prefetch.Lines(slots)
	return hashes
}

// Delete removes key, and reports whether it was there.
func (ix *Index[K]) Delete(key K) bool {
	var buffer [4]uint32
	entries := ix.tables[ix.banding.Bands].appendEntries(buffer[:0], maphash.Comparable(ix.seed, key))
	at := slices.IndexFunc(entries, func(entry uint32) bool { return ix.keys[entry] == key })
	if at < 0 {
		return false
	}
	entry, last := entries[at], uint32(len(ix.keys)-1)
	for i := range ix.tables {
		if ix.tables[i].remove(entry); entry != last {
			ix.tables[i].remove(last)
		}
	}
	ix.keys[entry] = ix.keys[last]
	if entry != last {
		copy(ix.compact(entry), ix.compact(last))
		for i := range ix.tables {
			ix.tables[i].insert(ix.tables[i].hashOf(entry), entry)
		}
	}
	ix.keys = slices.Delete(ix.keys, int(last), int(last+1))
	return true
}

var entryBuffers = sync.Pool{New: func() any { return new([]uint32) }}

// Query appends the keys whose sets may well reach the threshold, the most
// similar first. It finds 99.5% of those right at the threshold, and to do so
// includes some whose estimate is lower: from 0.66 for a threshold of 0.8.
// It panics on a signature of another size.
func (ix *Index[K]) Query(dst []Match[K], s Signature) []Match[K] {
	mustMatch(len(s), ix.layout.values)
	var (
		compactBuffer [2*DefaultSize + 8]byte
		hashBuffer    [usualBands]uint64
		entryBuffer   = entryBuffers.Get().(*[]uint32)
	)
	compact, entries := slices.Grow(ix.layout.pack(compactBuffer[:0], s), 8), (*entryBuffer)[:0]
	for band, hash := range ix.approach(hashBuffer[:0], compact) {
		entries = ix.tables[band].appendEntries(entries, hash)
	}
	slices.Sort(entries)
	start := len(dst)
	for _, entry := range slices.Compact(entries) {
		if equal := ix.layout.agreement(compact, ix.compact(entry)); equal >= ix.banding.Agreement {
			dst = append(dst, Match[K]{ix.keys[entry], ix.layout.estimate(equal)})
		}
	}
	*entryBuffer = entries
	entryBuffers.Put(entryBuffer)
	slices.SortStableFunc(dst[start:], func(a, b Match[K]) int { return cmp.Compare(b.Similarity, a.Similarity) })
	return dst
}
