package sieve

import (
	"math/bits"
	"unsafe"

	"github.com/hashloom/hashloom/internal/view"
)

// An alphabet is the set of bytes in the keys, laid out for vector shuffles. Keys of
// one word or less cannot be sampled, but if they are words or numbers, few places
// in a text start a run of their letters that is long enough.
type alphabet [32]byte

const (
	maxLetters  = 64 // with more, too few places are ruled out
	minRun      = 3
	lettersSpan = batch + 64 // the text that sampleRuns reads
)

func (a *alphabet) add(key string) {
	for _, b := range []byte(key) {
		a[b>>7<<4|b&15] |= 1 << (b >> 4 & 7)
	}
}

func (a *alphabet) size() (n int) {
	for _, row := range a {
		n += bits.OnesCount8(row)
	}
	return n
}

// sampleRuns samples those of a batch of places that start a key's length of
// letters. It does nothing on a CPU that has no fast way to find them.
func (s *Sieve) sampleRuns(text string, hits *[batch]uint16) (n uint, done bool) {
	var marks [lettersSpan / 64]uint64
	if !s.letters.mark(marks[:], text[:lettersSpan]) {
		return 0, false
	}
	for i := range batch / 64 {
		runs, next := marks[i], marks[i+1]
		// Three doublings reach any length up to a word.
		for _, by := range [...]uint{1, uint(min(s.key-2, 2)), uint(max(s.key-4, 0))} {
			runs &= runs>>(by%64) | next<<1<<((63-by)%64)
			next &= next >> (by % 64)
		}
		n = s.samplePlaces(unsafe.Pointer(unsafe.StringData(text)), 64*i, runs, hits, n)
	}
	return n, true
}

// samplePlaces adds to the n hits those at first plus the number of a bit of places.
func (s *Sieve) samplePlaces(base unsafe.Pointer, first int, places uint64, hits *[batch]uint16, n uint) uint {
	for grams := s.grams; places != 0; places &= places - 1 {
		at := first + bits.TrailingZeros64(places)
		hits[n%batch] = uint16(at)
		n += view.Bit[uint](grams.has(loadAt(base, at) & s.mask * s.factors[0]))
	}
	return n
}
