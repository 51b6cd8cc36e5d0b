package placement

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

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
	return t.add(key, tagOf(key), requests, bytes)
}

func (t *Traffic) add(key string, tag uint64, requests, bytes int64) error {
	switch {
	case requests < 0 || bytes < 0:
		return fmt.Errorf("traffic cannot be negative: %d requests, %d bytes", requests, bytes)
	case requests > MaxTrafficTotal-t.total.Requests || bytes > MaxTrafficTotal-t.total.Bytes:
		return fmt.Errorf("traffic adds up to more than the limit of %d", int64(MaxTrafficTotal))
	case t.total.Keys == MaxTrafficKeys:
		return fmt.Errorf("traffic has reached the limit of %d keys", MaxTrafficKeys)
	}
	entry := t.entryFor(key, tag)
	entry.requests += requests
	entry.bytes += bytes
	t.total.add(Volume{Requests: requests, Bytes: bytes})
	return nil
}

// AddBytes is [Traffic.Add] for a key held as bytes.
func (t *Traffic) AddBytes(key []byte, requests, bytes int64) error {
	return t.Add(view.String(key), requests, bytes)
}

// AddBatch is [Traffic.Add] for each key in turn, and the faster way for many. It returns
// how many it counted, which is all unless there is an error.
func (t *Traffic) AddBatch(keys []string, requests, bytes []int64) (int, error) {
	var tags [fetchedTogether]uint64
	for start := 0; start < len(keys); start += len(tags) {
		batch := keys[start:min(start+len(tags), len(keys))]
		for i, key := range batch {
			tags[i] = tagOf(key)
		}
		t.fetch(tags[:len(batch)])
		for i, key := range batch {
			if err := t.add(key, tags[i], requests[start+i], bytes[start+i]); err != nil {
				return start + i, err
			}
		}
	}
	return len(keys), nil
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
