package neardup

import (
	"math/bits"
	"slices"
	"unsafe"

	"github.com/hashloom/hashloom/internal/prefetch"
	"github.com/hashloom/hashloom/internal/view"
)

// A sieve is a small Bloom filter, with three bits in one word for a key.
type sieve []uint64

const (
	sieveStep   = 128     // keys whose words are fetched together
	cachedWords = 1 << 16 // a sieve up to this size gains nothing from that
)

func (s sieve) place(key uint64) (*uint64, uint64) {
	at, _ := bits.Mul64(key, uint64(len(s)))
	return &s[at], 1<<(key&63) | 1<<(key>>6&63) | 1<<(key>>12&63)
}

func (s sieve) fetch(keys []uint64) {
	if len(s) > cachedWords {
		var addresses [sieveStep]unsafe.Pointer
		for i, key := range keys {
			word, _ := s.place(key)
			addresses[i] = unsafe.Pointer(word)
		}
		prefetch.Lines(addresses[:len(keys)])
	}
}

// add overwrites the keys with those that seem to have been there already, and returns these.
func (s sieve) add(keys []uint64) []uint64 {
	n := 0
	for step := range slices.Chunk(keys, sieveStep) {
		s.fetch(step)
		for _, key := range step {
			word, mask := s.place(key)
			keys[n] = key
			n += view.Bit[int](mask&^*word == 0)
			*word |= mask
		}
	}
	return keys[:n]
}

// held returns the places of the keys that seem to be there, in the memory of places.
func (s sieve) held(places []uint16, keys []uint64) []uint16 {
	n := 0
	for first := 0; first < len(keys); first += sieveStep {
		step := keys[first:min(first+sieveStep, len(keys))]
		s.fetch(step)
		for i, key := range step {
			word, mask := s.place(key)
			places[n] = uint16(first + i)
			n += view.Bit[int](mask&^*word == 0)
		}
	}
	return places[:n]
}
