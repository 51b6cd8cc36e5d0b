package shingle

import (
	"math/bits"
	"math/rand/v2"

	"github.com/hashloom/hashloom/internal/memory"
)

// A Set holds the shingles of one text, to be compared exactly with those of
// others. The zero value is empty.
type Set struct {
	members []uint64
	slots   []uint32 // open addressing: a member's place plus 1, or 0
	shift   uint

	// A set that is compared often gets a bit for each member, which rules most
	// others out without a branch.
	compared bool
	bitmap   []uint64
}

// scatter is unknown outside the process, so no text can be made to crowd the slots.
var scatter = rand.Uint64() | 1

// Reset makes the set that of the hashes.
func (s *Set) Reset(hashes []uint64) {
	// Empty slots save mispredicted branches, for as long as the table is in the cache.
	order := bits.Len(uint(min(4*len(hashes), 3*len(hashes)/2+1<<14)))
	s.slots, s.shift = memory.Grow(s.slots[:0], 1<<order)[:1<<order], uint(64-order)
	clear(s.slots)
	s.compared, s.bitmap = false, s.bitmap[:0]
	s.members = memory.Grow(s.members[:0], len(hashes))
	for _, hash := range hashes {
		if slot := s.find(hash); *slot == 0 {
			s.members = append(s.members, hash)
			*slot = uint32(len(s.members))
		}
	}
}

func (s *Set) find(hash uint64) *uint32 {
	for i := hash * scatter >> (s.shift & 63); ; i++ {
		if slot := &s.slots[i&uint64(len(s.slots)-1)]; *slot == 0 || s.members[*slot-1] == hash {
			return slot
		}
	}
}

// Members returns the hashes without repeats, in the order in which they first
// came. They are valid until the next Reset.
func (s *Set) Members() []uint64 { return s.members }

// Jaccard returns the size of the intersection over that of the union. Other has
// no repeats, like the [Set.Members] of a set. An empty set is like no other.
//
// As soon as it is sure that the result is below threshold, it returns 0.
func (s *Set) Jaccard(other []uint64, threshold float64) float64 {
	if len(s.members) == 0 {
		return 0
	}
	total := len(s.members) + len(other)
	needed := int(threshold/(1+threshold)*float64(total)) - 1 // rounding can only let more through
	if len(s.members) < needed || s.compared && s.mostShared(other) < needed {
		return 0
	}
	s.compared = true
	shared := len(other)
	for _, hash := range other {
		if *s.find(hash) == 0 {
			if shared--; shared < needed {
				return 0
			}
		}
	}
	if similarity := float64(shared) / float64(total-shared); similarity >= threshold {
		return similarity
	}
	return 0
}

// mostShared returns a number that the size of the intersection does not pass.
func (s *Set) mostShared(other []uint64) (count int) {
	if len(s.bitmap) == 0 {
		size := len(s.slots) / 4
		s.bitmap = append(s.bitmap[:0], make([]uint64, size)...)
		for _, hash := range s.members {
			s.bitmap[hash>>6&uint64(size-1)] |= 1 << (hash & 63)
		}
	}
	bitmap := s.bitmap
	for _, hash := range other {
		count += int(bitmap[hash>>6&uint64(len(bitmap)-1)] >> (hash & 63) & 1)
	}
	return count
}
