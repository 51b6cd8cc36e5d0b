package hashtable

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
	"unsafe"

	"github.com/hashloom/hashloom/internal/memory"
	"github.com/hashloom/hashloom/internal/prefetch"
	"github.com/hashloom/hashloom/internal/view"
)

const (
	minPage       = 4 << 10
	pageDoublings = 12 // up to 16 MiB
)

// A Seen is a set of byte strings that only grows. It keeps copies of them end to
// end, with no pointers for the garbage collector to follow, and costs 17 to 33
// bytes a key beyond the key itself.
type Seen struct {
	marks []mark
	pages [][]byte // each key's length as a varint, then its bytes
	count int
	seed  uint64
}

// A mark is the slot of a key. The top bits of the hash choose the first slot, so
// growing never reads a key again. A hash of 0 means empty.
type mark struct {
	hash         uint32
	page, offset uint32
}

// NewSeen returns an empty set.
func NewSeen() *Seen { return &Seen{marks: make([]mark, minSlots), seed: rand.Uint64()} }

// Len returns the number of keys.
func (s *Seen) Len() int { return s.count }

// Add adds a copy of key, and reports whether it was new.
func (s *Seen) Add(key string) bool {
	s.reserve(1)
	return s.add(key, s.hash(key))
}

// AddBytes is [Seen.Add] for bytes.
func (s *Seen) AddBytes(key []byte) bool { return s.Add(view.String(key)) }

// AddBatch sets fresh[i] to what Add(keys[i]) returns, in order.
func (s *Seen) AddBatch(keys []string, fresh []bool) {
	var hashes [batchSize]uint32
	var addresses [2 * batchSize]unsafe.Pointer
	for start := 0; start < len(keys); start += batchSize {
		batch := keys[start:min(start+batchSize, len(keys))]
		s.reserve(len(batch))
		for at := 0; at < len(batch); at += prefetchStep {
			step := batch[at:min(at+prefetchStep, len(batch))]
			for i, key := range step {
				hashes[at+i] = s.hash(key)
				addresses[i] = unsafe.Pointer(&s.marks[s.home(hashes[at+i])])
			}
			prefetch.Lines(addresses[:len(step)])
		}
		n := 0
		for i, key := range batch {
			if m := s.marks[s.next(s.home(hashes[i]), hashes[i])]; m.hash != 0 {
				stored := s.pages[m.page][m.offset:]
				addresses[n], addresses[n+1] = unsafe.Pointer(&stored[0]), unsafe.Pointer(&stored[min(len(key), len(stored)-1)])
				n += 2
			}
		}
		prefetch.Lines(addresses[:n])
		for i, key := range batch {
			fresh[start+i] = s.add(key, hashes[i])
		}
	}
}

func (s *Seen) hash(key string) uint32 { return max(1, uint32(reseed(secret.Sum(key), s.seed)>>32)) }

func (s *Seen) home(hash uint32) int {
	index, _ := bits.Mul64(uint64(hash)<<32, uint64(len(s.marks)))
	return int(index)
}

// next returns the first slot from i on that is empty or has the hash.
func (s *Seen) next(i int, hash uint32) int {
	for mask := len(s.marks) - 1; ; i++ {
		if found := s.marks[i&mask].hash; found == hash || found == 0 {
			return i & mask
		}
	}
}

func (s *Seen) add(key string, hash uint32) bool {
	i := s.next(s.home(hash), hash)
	for ; s.marks[i].hash != 0; i = s.next(i+1, hash) {
		stored := s.pages[s.marks[i].page][s.marks[i].offset:]
		if size, n := binary.Uvarint(stored); string(stored[n:n+int(size)]) == key {
			return false
		}
	}
	last := len(s.pages) - 1
	if need := binary.MaxVarintLen64 + len(key); last < 0 || cap(s.pages[last])-len(s.pages[last]) < need {
		last++
		s.pages = append(s.pages, memory.Make[byte](max(need, minPage<<min(last, pageDoublings)))[:0])
	}
	page := s.pages[last]
	s.marks[i] = mark{hash, uint32(last), uint32(len(page))}
	s.pages[last] = append(binary.AppendUvarint(page, uint64(len(key))), key...)
	s.count++
	return true
}

func (s *Seen) reserve(more int) {
	if s.count+more <= len(s.marks)/4*3 {
		return
	}
	old := s.marks
	s.marks = memory.Make[mark](slotsFor(s.count + more))
	for _, m := range old {
		if m.hash != 0 {
			s.marks[s.next(s.home(m.hash), 0)] = m
		}
	}
}
