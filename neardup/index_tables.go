package neardup

import (
	"encoding/binary"
	"math"
	"slices"
	"sort"

	"github.com/hashloom/hashloom/hashtable"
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

	// Added postings are chained only once one is looked for.
	latest  *hashtable.Map[uint32, int]
	earlier []int // for each chained posting, the one before it with its key, or -1
}

const keyHalf = math.MaxUint32 << 32

func (p *postings) add(key uint64, document int) {
	p.added = append(p.added, key&keyHalf|uint64(document))
}

func (p *postings) appendDocuments(dst []uint32, keys []uint64) []uint32 {
	p.chain()
	for _, key := range keys {
		key &= keyHalf
		for i := p.search(key); i < len(p.stored)/8 && word(p.stored, i)&keyHalf == key; i++ {
			dst = append(dst, uint32(word(p.stored, i)))
		}
		for i, found := p.latest.Get(uint32(key >> 32)); found && i >= 0; i = p.earlier[i] {
			dst = append(dst, uint32(p.added[i]))
		}
	}
	return dst
}

func (p *postings) chain() {
	if p.latest == nil {
		p.latest = hashtable.NewMap[uint32, int](0)
	}
	for i := len(p.earlier); i < len(p.added); i++ {
		before, found := p.latest.Get(uint32(p.added[i] >> 32))
		if !found {
			before = -1
		}
		p.earlier = append(p.earlier, before)
		p.latest.Put(uint32(p.added[i]>>32), i)
	}
}

// search returns the place of the first stored posting from key on.
func (p *postings) search(key uint64) int {
	return sort.Search(len(p.stored)/8, func(i int) bool { return word(p.stored, i) >= key })
}

func (p *postings) merged() []byte {
	out, stored := make([]byte, 0, len(p.stored)+8*len(p.added)), p.stored
	for _, posting := range sortedByKey(p.added) {
		n := 0
		for n < len(stored)/8 && word(stored, n) < posting {
			n++
		}
		out, stored = binary.LittleEndian.AppendUint64(append(out, stored[:8*n]...), posting), stored[8*n:]
	}
	return append(out, stored...)
}

// sortedByKey returns a copy by radix sort, which is stable, so that the documents of a key stay in order.
func sortedByKey(postings []uint64) []uint64 {
	const digitBits, digits = 11, 1 << 11
	from, to := slices.Clone(postings), make([]uint64, len(postings))
	for shift := 32; shift < 64; shift += digitBits {
		var places [digits + 1]int
		for _, posting := range from {
			places[posting>>shift%digits+1]++
		}
		for digit := range digits {
			places[digit+1] += places[digit]
		}
		for _, posting := range from {
			place := &places[posting>>shift%digits]
			to[*place] = posting
			*place++
		}
		from, to = to, from
	}
	return from
}

func (p *postings) valid(documents int) bool {
	for i := range len(p.stored) / 8 {
		if word(p.stored, i)&^keyHalf >= uint64(documents) {
			return false
		}
	}
	return len(p.stored)%8 == 0
}
