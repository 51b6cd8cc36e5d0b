// Package sieve finds patterns the Rabin-Karp way: it looks up the hashes of
// windows of the text, and compares bytes only where one is a pattern's.
//
// A pattern's key is its first bytes, as many as the shortest pattern has. A gram
// is a piece of a key. Every occurrence of a key covers several grams, so the text
// need only be sampled: a known gram tells where keys may start, and a known key
// which patterns to compare.
package sieve

import (
	"encoding/binary"
	"math"
	"math/bits"
	"math/rand/v2"
	"unsafe"

	"github.com/hashloom/hashloom/internal/view"
)

const (
	word    = 8
	maxKey  = 32
	maxStep = 16 // the bits in a mask of offsets
	batch   = 512
)

// Classes are the least lengths of the groups of patterns that should each have a
// sieve, so that a short pattern does not make all keys short.
var Classes = [...]int{1, 2, 4, 8, 24}

// A Sieve is an immutable index of patterns.
type Sieve struct {
	patterns        []string
	key, gram, step int
	mask            uint64 // the bytes of a word that a short gram covers
	factors         [4]uint64

	letters     alphabet
	byRuns      bool // whether letters is worth using
	grams, keys bitmap
	offsets     []uint16 // by gram: bit i if it lies step-1-i bytes into a key
	buckets     []int32  // by key: where its entries start
	entries     []entry
}

type entry struct {
	check   uint32 // more bits of the key's hash
	pattern int32
	shorter int32 // in a crowded bucket, the entry of the longest pattern that starts this one, or -1
}

// New indexes those of the patterns that members lists. None may be empty.
func New(patterns []string, members []int32) *Sieve {
	s := &Sieve{patterns: patterns, key: maxKey}
	for _, i := range members {
		s.key = min(s.key, len(patterns[i]))
	}
	if s.gram = min(s.key, word); s.key >= 3*word {
		s.gram = 2 * word
	}
	s.step = min(s.key-s.gram+1, maxStep)
	s.mask = ^uint64(0) >> (64 - 8*min(s.gram, word))
	for i := range s.factors {
		s.factors[i] = rand.Uint64() | 1
	}

	n := len(members)
	s.grams, s.keys = newBitmap(max(n*s.step*16, n*128)), newBitmap(n*64)
	s.offsets = make([]uint16, tableSize(n*s.step))
	s.buckets, s.entries = make([]int32, tableSize(n)+1), make([]entry, n)
	hashes := make([]uint64, n)
	for i, member := range members {
		pattern := patterns[member]
		for offset := range s.step {
			hash := s.gramHash(pattern[offset:])
			s.grams.add(hash)
			s.offsets[slot(hash, len(s.offsets))] |= 1 << (s.step - 1 - offset)
		}
		s.letters.add(pattern[:s.key])
		hashes[i] = s.keyHash(pattern)
		s.keys.add(hashes[i])
		s.buckets[s.bucket(hashes[i])]++
	}
	s.byRuns = s.key >= minRun && s.step == 1 && s.letters.size() <= maxLetters
	for i := range len(s.buckets) - 1 {
		s.buckets[i+1] += s.buckets[i]
	}
	for i, hash := range hashes {
		start := &s.buckets[s.bucket(hash)]
		*start--
		s.entries[*start] = entry{check: check(hash), pattern: members[i]}
	}
	for i := range len(s.buckets) - 1 {
		if bucket := s.entries[s.buckets[i]:s.buckets[i+1]]; len(bucket) > crowded {
			s.arrange(bucket)
		}
	}
	return s
}

// Scan calls found with the occurrences in text, in order of their starts. Found
// returns the least start that is still wanted.
//
// Patterns that nearly match in many places can make that
// slow. So Scan takes the steps that it spends from budget, and returns what is
// left. If that is negative it has given up.
func (s *Sieve) Scan(text string, budget int, found func(start, pattern int) (resume int)) int {
	var hits [batch]uint16
	resume := 0
	for first := 0; first+s.key <= len(text) && budget >= 0; {
		sampled := text[first+s.step-1:]
		n, covered := s.sample(sampled, &hits)
		for _, hit := range hits[:n] {
			if first+int(hit)+s.step <= resume {
				continue
			}
			offsets := uint16(1)
			if s.step > 1 {
				offsets = s.offsets[slot(s.gramHash(sampled[hit:]), len(s.offsets))]
			}
			for ; offsets != 0 && budget >= 0; offsets &= offsets - 1 {
				start := first + int(hit) + bits.TrailingZeros16(offsets)
				if start < resume || start+s.key > len(text) {
					continue
				}
				if hash := s.keyHash(text[start:]); s.keys.has(hash) {
					resume, budget = s.compare(text, start, hash, budget, found)
				}
			}
		}
		first = max(first+covered, resume)
	}
	return budget
}

// compare tries the patterns whose key has the hash.
func (s *Sieve) compare(text string, start int, hash uint64, budget int, found func(int, int) int) (resume, left int) {
	at, rest := s.bucket(hash), text[start:]
	bucket := s.entries[s.buckets[at]:s.buckets[at+1]]
	if len(bucket) > crowded {
		return s.compareCrowd(bucket, text, start, budget, found)
	}
	for _, e := range bucket {
		if budget--; e.check != check(hash) {
			continue
		}
		pattern := s.patterns[e.pattern]
		if budget -= len(pattern) / 32; budget < 0 {
			break
		}
		if len(pattern) <= len(rest) && rest[:len(pattern)] == pattern {
			if resume = found(start, int(e.pattern)); resume > start {
				break
			}
		}
	}
	return resume, budget
}

// sample lists the first places in text whose gram may be known, and says how far it looked.
func (s *Sieve) sample(text string, hits *[batch]uint16) (n uint, covered int) {
	if s.byRuns && len(text) >= lettersSpan {
		if n, done := s.sampleRuns(text, hits); done {
			return n, batch
		}
	}
	base := unsafe.Pointer(unsafe.StringData(text))
	switch {
	case s.gram > word:
		return s.sampleLong(base, min(batch*s.step, len(text)-s.gram+1), hits)
	case len(text) >= word:
		end := min(math.MaxUint16, len(text)-word+1)
		at := s.firstShort(base, end)
		if at >= end {
			return 0, at
		}
		hits[0] = uint16(at)
		return 1, at + s.step
	}
	hits[0] = 0
	return view.Bit[uint](s.grams.has(s.gramHash(text))), s.step
}

// Most time is spent in the two loops below, which stand alone so that their values
// fit in registers. Short grams stop at a hit, since a match may make the rest of
// its line moot. Long ones hit in vain more often, so they do without a branch.

//go:noinline
func (s *Sieve) firstShort(base unsafe.Pointer, end int) (at int) {
	grams, mask, factor, step := s.grams, s.mask, s.factors[0], s.step
	for at < end && !grams.has(loadAt(base, at)&mask*factor) {
		at += step
	}
	return at
}

//go:noinline
func (s *Sieve) sampleLong(base unsafe.Pointer, end int, hits *[batch]uint16) (n uint, at int) {
	for grams := s.grams; at < end; at += s.step {
		hits[n%batch] = uint16(at)
		n += view.Bit[uint](grams.has(loadAt(base, at)*s.factors[0] + loadAt(base, at+word)*s.factors[1]))
	}
	return n, at
}

func (s *Sieve) gramHash(text string) uint64 {
	if s.gram > word {
		return load(text)*s.factors[0] + load(text[word:])*s.factors[1]
	}
	if len(text) < word {
		var padded [word]byte
		copy(padded[:], text)
		return binary.LittleEndian.Uint64(padded[:]) & s.mask * s.factors[0]
	}
	return load(text) & s.mask * s.factors[0]
}

func (s *Sieve) keyHash(text string) uint64 {
	if s.key <= word {
		return s.gramHash(text) * s.factors[1]
	}
	key, last := unsafe.Pointer(unsafe.StringData(text[:s.key])), s.key-word
	return loadAt(key, 0)*s.factors[0] + loadAt(key, min(word, last))*s.factors[1] +
		loadAt(key, min(2*word, last))*s.factors[2] + loadAt(key, last)*s.factors[3]
}

func (s *Sieve) bucket(hash uint64) int { return slot(hash, len(s.buckets)-1) }

func check(hash uint64) uint32 { return uint32(hash >> 16) }

func load(text string) uint64 { return loadAt(unsafe.Pointer(unsafe.StringData(text[:word])), 0) }

// loadAt reads a word without a check of bounds.
func loadAt(base unsafe.Pointer, at int) uint64 {
	return binary.LittleEndian.Uint64((*[word]byte)(unsafe.Add(base, at))[:])
}
