// Package keyset numbers strings in the order in which they are added.
package keyset

import (
	"hash/maphash"
	"iter"
	"slices"
	"strconv"

	"github.com/hashloom/hashloom/internal/memory"
	"github.com/hashloom/hashloom/internal/view"
)

// A Set holds its keys end to end, with no pointers. The zero value is empty.
type Set struct {
	numbered int32 // the first keys are "1" to this, and take no memory
	text     []byte
	ends     []int
	// Ids are mostly small numbers, which index small. Other keys are in slots, by
	// open addressing, under half of their hash. Both hold 1 + the key's number.
	small  []int32
	slots  []uint64
	hashed int
}

var seed = maphash.MakeSeed()

// Numbered returns the set of "1" to n.
func Numbered(n int) *Set { return &Set{numbered: int32(n)} }

// Len returns the number of keys.
func (s *Set) Len() int { return int(s.numbered) + len(s.ends) }

// Clone returns a copy.
func (s *Set) Clone() *Set {
	return &Set{s.numbered, slices.Clip(s.text), slices.Clip(s.ends), slices.Clone(s.small), slices.Clone(s.slots), s.hashed}
}

// Key returns the key that has a number.
func (s *Set) Key(i int32) string {
	if i < s.numbered {
		return strconv.Itoa(int(i) + 1)
	}
	start := 0
	if i -= s.numbered; i > 0 {
		start = s.ends[i-1]
	}
	return view.String(s.text[start:s.ends[i]])
}

// All iterates over the keys in order.
func (s *Set) All() iter.Seq2[int32, string] {
	return func(yield func(int32, string) bool) {
		for i := range int32(s.Len()) {
			if !yield(i, s.Key(i)) {
				return
			}
		}
	}
}

// Find returns the number of key, or -1.
func (s *Set) Find(key string) int32 {
	n, isNumber := number(key)
	switch {
	case isNumber && n >= 1 && n <= int(s.numbered):
		return int32(n - 1)
	case isNumber && n < len(s.small):
		return s.small[n] - 1
	case isNumber && n < smallLimit || len(s.slots) == 0:
		return -1
	}
	slot, _ := s.slot(key)
	return int32(*slot) - 1
}

const smallLimit = 1 << 24

// Add returns the number of key, which it adds if it is new.
func (s *Set) Add(key string) int32 {
	if i := s.Find(key); i >= 0 {
		return i
	}
	s.text = append(s.text, key...)
	s.ends = append(s.ends, len(s.text))
	if n, isNumber := number(key); isNumber && n < smallLimit {
		if n >= len(s.small) {
			grown := make([]int32, min(2*n+1, smallLimit))
			copy(grown, s.small)
			s.small = grown
		}
		s.small[n] = int32(s.Len())
	} else {
		if s.hashed++; 2*s.hashed > len(s.slots) {
			s.grow()
		}
		slot, hash := s.slot(key)
		*slot = hash<<32 | uint64(s.Len())
	}
	return int32(s.Len() - 1)
}

// slot returns the one that holds key, or the empty one where it belongs.
func (s *Set) slot(key string) (slot *uint64, hash uint64) {
	hash = maphash.String(seed, key) >> 32
	for i := hash; ; i++ {
		slot = &s.slots[i&uint64(len(s.slots)-1)]
		if *slot == 0 || *slot>>32 == hash && s.Key(int32(*slot)-1) == key {
			return slot, hash
		}
	}
}

func (s *Set) grow() {
	slots := memory.Make[uint64](max(16, 2*len(s.slots)))
	mask := uint64(len(slots) - 1)
	for _, slot := range s.slots {
		i := slot >> 32
		for slot != 0 && slots[i&mask] != 0 {
			i++
		}
		slots[i&mask] |= slot
	}
	s.slots = slots
}

// number reads a key that strconv.Itoa could have written, of up to nine digits.
func number(key string) (n int, ok bool) {
	if key == "" || len(key) > 9 || key[0] == '0' && len(key) > 1 {
		return 0, false
	}
	for _, c := range []byte(key) {
		if c-'0' > 9 {
			return 0, false
		}
		n = n*10 + int(c-'0')
	}
	return n, true
}
