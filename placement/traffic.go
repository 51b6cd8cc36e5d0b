package placement

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/hashloom/hashloom/internal/view"
)

// Limits on one [Traffic].
const (
	MaxTrafficKeys  = 1 << 30
	MaxTrafficTotal = 1 << 56 // of requests, and of bytes
)

// A Volume is an amount of real traffic.
type Volume struct {
	Keys     int64 `json:"keys"` // distinct
	Requests int64 `json:"requests"`
	Bytes    int64 `json:"bytes"`
}

func (v *Volume) add(other Volume) {
	v.Keys += other.Keys
	v.Requests += other.Requests
	v.Bytes += other.Bytes
}

// Traffic tallies requests and bytes by key, so that [Table.Spread] and
// [NewPlan] can judge a placement by real keys. It holds each distinct key once,
// with about 40 bytes beside it. The zero value is empty. Add must not be called
// at the same time as another method.
type Traffic struct {
	total Volume
	// Entries and text grow by whole blocks, so that nothing is ever copied.
	blocks [][]trafficEntry
	text   []byte
	// Open addressing. A cell is 32 bits of the key's hash, which also give its
	// place, then the entry's number plus one.
	index []uint64
}

type trafficEntry struct {
	key             string
	requests, bytes int64
}

const (
	entriesPerBlock = 1 << 10
	textPerBlock    = 1 << 16
)

// Add counts requests and bytes for key, on top of any counted before.
func (t *Traffic) Add(key string, requests, bytes int64) error {
	switch {
	case requests < 0 || bytes < 0:
		return fmt.Errorf("traffic cannot be negative: %d requests, %d bytes", requests, bytes)
	case requests > MaxTrafficTotal-t.total.Requests || bytes > MaxTrafficTotal-t.total.Bytes:
		return fmt.Errorf("traffic adds up to more than the limit of %d", int64(MaxTrafficTotal))
	case t.total.Keys == MaxTrafficKeys:
		return fmt.Errorf("traffic has reached the limit of %d keys", MaxTrafficKeys)
	}
	entry := t.entryFor(key)
	entry.requests += requests
	entry.bytes += bytes
	t.total.add(Volume{Requests: requests, Bytes: bytes})
	return nil
}

// AddBytes is [Traffic.Add] for a key held as bytes.
func (t *Traffic) AddBytes(key []byte, requests, bytes int64) error {
	return t.Add(view.String(key), requests, bytes)
}

func (t *Traffic) entryFor(key string) *trafficEntry {
	if int(t.total.Keys) >= len(t.index)/4*3 {
		t.growIndex()
	}
	tag := xxh3.HashString(key) >> 32
	at := t.home(tag)
	for ; t.index[at] != 0; at = (at + 1) & (len(t.index) - 1) {
		if cell := t.index[at]; cell>>32 == tag {
			number := uint32(cell) - 1
			if entry := &t.blocks[number/entriesPerBlock][number%entriesPerBlock]; entry.key == key {
				return entry
			}
		}
	}

	if t.total.Keys%entriesPerBlock == 0 {
		t.blocks = append(t.blocks, make([]trafficEntry, 0, entriesPerBlock))
	}
	if len(key) > cap(t.text)-len(t.text) {
		t.text = make([]byte, 0, max(len(key), textPerBlock))
	}
	t.text = append(t.text, key...)
	block := &t.blocks[len(t.blocks)-1]
	*block = append(*block, trafficEntry{key: view.String(t.text[len(t.text)-len(key):])})
	t.total.Keys++
	t.index[at] = tag<<32 | uint64(t.total.Keys)
	return &(*block)[len(*block)-1]
}

func (t *Traffic) home(tag uint64) int { return int(tag * uint64(len(t.index)) >> 32) }

func (t *Traffic) growIndex() {
	old := t.index
	t.index = make([]uint64, max(16, 2*len(old)))
	for _, cell := range old {
		if cell == 0 {
			continue
		}
		at := t.home(cell >> 32)
		for t.index[at] != 0 {
			at = (at + 1) & (len(t.index) - 1)
		}
		t.index[at] = cell
	}
}

// Total returns the sum over all keys.
func (t *Traffic) Total() Volume { return t.total }

// All yields each distinct key with its volume, in order of first appearance.
func (t *Traffic) All() iter.Seq2[string, Volume] {
	return func(yield func(string, Volume) bool) {
		for _, block := range t.blocks {
			for _, entry := range block {
				if !yield(entry.key, Volume{1, entry.requests, entry.bytes}) {
					return
				}
			}
		}
	}
}

// A HotKey is a key with its traffic.
type HotKey struct {
	Key string
	Volume
}

// Hottest returns the n keys with the most requests and, among equals, the most
// bytes.
func (t *Traffic) Hottest(n int) []HotKey {
	if n = min(n, int(t.total.Keys)); n <= 0 {
		return nil
	}
	hotter := func(a, b HotKey) int {
		return cmp.Or(cmp.Compare(b.Requests, a.Requests), cmp.Compare(b.Bytes, a.Bytes))
	}
	var hot []HotKey
	trimmed := false
	trim := func() {
		slices.SortStableFunc(hot, hotter)
		hot, trimmed = hot[:n], true
	}
	for key, volume := range t.All() {
		if candidate := (HotKey{key, volume}); !trimmed || hotter(candidate, hot[n-1]) < 0 {
			if hot = append(hot, candidate); len(hot) == 2*n {
				trim()
			}
		}
	}
	trim()
	return hot
}
