package neardup

import (
	"encoding/binary"
	"math"
	"slices"
	"sort"

	"github.com/hashloom/hashloom/hashtable"
	"github.com/hashloom/hashloom/internal/memory"
	"github.com/hashloom/hashloom/internal/view"
)

// records holds documents' IDs and profiles as a file does.
type records struct {
	ends []byte // in data, of each ID and each profile
	data []byte
}

const pieceLen = 256 // records

// nextPiece returns empty records with the room that the last of pieces needed.
func nextPiece(pieces []records) records {
	if len(pieces) == 0 {
		return records{}
	}
	return records{make([]byte, 0, 16*pieceLen), make([]byte, 0, len(pieces[len(pieces)-1].data)/8*9)}
}

func (r *records) len() int { return len(r.ends) / 16 }

func (r *records) add(id string, profile []byte) {
	r.data = append(append(r.data, id...), profile...)
	r.ends = appendWords(r.ends, []uint64{uint64(len(r.data) - len(profile)), uint64(len(r.data))})
}

func (r *records) at(i int) (id, profile []byte) {
	var start uint64
	if i > 0 {
		start = word(r.ends, 2*i-1)
	}
	middle, end := word(r.ends, 2*i), word(r.ends, 2*i+1)
	return r.data[start:middle], r.data[middle:end]
}

func (r *records) valid() bool {
	var start uint64
	for i := range r.len() {
		middle, end := word(r.ends, 2*i), word(r.ends, 2*i+1)
		if middle < start || end < middle || end-middle < signatureSize {
			return false
		}
		start = end
	}
	return len(r.ends)%16 == 0 && start == uint64(len(r.data))
}

// postings finds documents by the upper halves of their keys. A posting is such a
// half above a document's number.
type postings struct {
	stored []byte // sorted
	added  []uint64

	// Added postings are chained only once one is looked for, so that adding alone
	// chains only the first of each document.
	firsts, all chains
}

// chains link each of some postings to the one before it with its key.
type chains struct {
	latest  *hashtable.Map[uint32, int]
	earlier []int // or -1
}

const keyHalf = math.MaxUint32 << 32

func (p *postings) add(key uint64, document int) {
	p.added = append(memory.Grow(p.added, 1), key&keyHalf|uint64(document))
}

// appendDocuments looks among the stored postings and every stride-th added one, which c is for.
func (p *postings) appendDocuments(dst []uint32, keys []uint64, c *chains, stride int) []uint32 {
	c.extend(p.added, stride)
	for _, key := range keys {
		key &= keyHalf
		for i := p.search(key); i < len(p.stored)/8 && word(p.stored, i)&keyHalf == key; i++ {
			dst = append(dst, uint32(word(p.stored, i)))
		}
		for i, found := c.latest.Get(uint32(key >> 32)); found && i >= 0; i = c.earlier[i] {
			dst = append(dst, uint32(p.added[i*stride]))
		}
	}
	return dst
}

func (c *chains) extend(added []uint64, stride int) {
	if c.latest == nil {
		c.latest = hashtable.NewMap[uint32, int](len(added) / stride)
	}
	c.earlier = memory.Grow(c.earlier, len(added)/stride-len(c.earlier))
	for i := len(c.earlier); i*stride < len(added); i++ {
		key := uint32(added[i*stride] >> 32)
		before, found := c.latest.Get(key)
		if !found {
			before = -1
		}
		c.earlier = append(c.earlier, before)
		c.latest.Put(key, i)
	}
}

// search returns the place of the first stored posting from key on. Keys are spread
// evenly, so a few guesses by proportion come close, and doubling steps bracket it.
func (p *postings) search(key uint64) int {
	n := len(p.stored) / 8
	if n == 0 {
		return 0
	}
	perKey := float64(n) / (1 << 32)
	low := min(int(float64(key>>32)*perKey), n-1)
	for range 3 {
		gap := int64(key>>32) - int64(word(p.stored, low)>>32)
		low = max(0, min(low+int(float64(gap)*perKey), n-1))
	}
	high := low
	for step := 1; low > 0 && word(p.stored, low) >= key; step *= 2 {
		low, high = max(0, low-step), low
	}
	for step := 1; high < n && word(p.stored, high) < key; step *= 2 {
		low, high = high, min(n, high+step)
	}
	return low + sort.Search(high-low, func(i int) bool { return word(p.stored, low+i) >= key })
}

func (p *postings) merged() []byte {
	added, spare := sortedByKey(p.added)
	out, stored := slices.Grow(view.Memory(spare)[:0], len(p.stored)+8*len(added)), p.stored
	for _, posting := range added {
		n := 0
		for n < len(stored)/8 && word(stored, n) < posting {
			n++
		}
		out, stored = binary.LittleEndian.AppendUint64(append(out, stored[:8*n]...), posting), stored[8*n:]
	}
	return append(out, stored...)
}

// sortedByKey returns a copy by radix sort, which is stable, so that the documents of a key
// stay in order. It also returns the memory that it worked in.
func sortedByKey(postings []uint64) (sorted, spare []uint64) {
	const digitBits, digits = 11, 1 << 11
	sorted, spare = memory.Make[uint64](len(postings)), memory.Make[uint64](len(postings))
	for from, shift := postings, 32; shift < 64; from, shift = sorted, shift+digitBits {
		var places [digits + 1]int
		for _, posting := range from {
			places[posting>>shift%digits+1]++
		}
		for digit := range digits {
			places[digit+1] += places[digit]
		}
		for _, posting := range from {
			place := &places[posting>>shift%digits]
			spare[*place] = posting
			*place++
		}
		sorted, spare = spare, sorted
	}
	return sorted, spare
}

func (p *postings) valid(documents int) bool {
	for i := range len(p.stored) / 8 {
		if word(p.stored, i)&^keyHalf >= uint64(documents) {
			return false
		}
	}
	return len(p.stored)%8 == 0
}
