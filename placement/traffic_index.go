package placement

import (
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/hashloom/hashloom/internal/prefetch"
	"github.com/hashloom/hashloom/internal/view"
)

func tagOf(key string) uint64 { return xxh3.HashString(key) >> 32 }

const fetchedTogether = 64

// fetch brings into the cache the cells of the tags, then their entries, then the keys of those.
func (t *Traffic) fetch(tags []uint64) {
	if len(t.index) < 1<<14 {
		return
	}
	var room [fetchedTogether]unsafe.Pointer
	for i, tag := range tags {
		room[i] = unsafe.Pointer(&t.index[t.home(tag)])
	}
	prefetch.Lines(room[:len(tags)])
	entries := room[:0]
	for _, tag := range tags {
		if cell := t.index[t.next(t.home(tag), tag)]; cell != 0 {
			entries = append(entries, unsafe.Pointer(t.entry(cell)))
		}
	}
	prefetch.Lines(entries)
	texts := room[:0]
	for _, entry := range entries {
		if key := (*trafficEntry)(entry).key; key != "" {
			texts = append(texts, unsafe.Pointer(unsafe.StringData(key)))
		}
	}
	prefetch.Lines(texts)
}

// next returns the first cell from at on that is empty or has the tag.
func (t *Traffic) next(at int, tag uint64) int {
	for ; ; at++ {
		if at &= len(t.index) - 1; t.index[at] == 0 || t.index[at]>>32 == tag {
			return at
		}
	}
}

func (t *Traffic) entry(cell uint64) *trafficEntry {
	number := uint32(cell) - 1
	return &t.blocks[number/entriesPerBlock][number%entriesPerBlock]
}

func (t *Traffic) entryFor(key string, tag uint64) *trafficEntry {
	if int(t.total.Keys) >= len(t.index)/4*3 {
		t.growIndex()
	}
	at := t.next(t.home(tag), tag)
	for ; t.index[at] != 0; at = t.next(at+1, tag) {
		if entry := t.entry(t.index[at]); entry.key == key {
			return entry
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
