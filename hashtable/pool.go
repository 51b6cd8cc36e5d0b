package hashtable

import (
	"iter"
	"math/rand/v2"

	"github.com/hashloom/hashloom/internal/memory"
)

// A Pool is a set from which a uniformly random key can be picked. Insert, Delete
// and Random are each O(1), and memory falls with the count.
type Pool[K comparable] struct {
	places *Map[K, int] // in keys
	keys   []K
	random *rand.Rand
}

// NewPool returns an empty pool, seeded at random.
func NewPool[K comparable]() *Pool[K] {
	p := &Pool[K]{places: NewMap[K, int](0)}
	p.Seed(rand.Uint64())
	return p
}

// Seed makes the picks repeatable: the same seed and calls give the same picks in
// every run.
func (p *Pool[K]) Seed(seed uint64) { p.random = rand.New(rand.NewPCG(seed, 0)) }

// Insert adds key, and reports whether it did. It does not if the pool has the
// key, or if the key is a NaN, which could never be deleted.
func (p *Pool[K]) Insert(key K) bool {
	s, _, hash := p.places.find(key)
	if s != nil || isNaN(key) {
		return false
	}
	p.places.insert(key, len(p.keys), hash)
	if len(p.keys) == cap(p.keys) {
		p.resize()
	}
	p.keys = append(p.keys, key)
	return true
}

// Delete removes key, and reports whether the pool had it.
func (p *Pool[K]) Delete(key K) bool {
	s, i, _ := p.places.find(key)
	if s == nil {
		return false
	}
	// The last key fills the hole. It may be the one deleted.
	last := len(p.keys) - 1
	// The keys that later deletes will move are known, so they need not miss the cache.
	if last >= cachedSlots && last%prefetchStep == 0 {
		p.places.prefetch(p.keys[last-2*prefetchStep : last-prefetchStep])
	}
	hole, moved := s.value, p.keys[last]
	s, _, _ = p.places.find(moved)
	s.value = hole
	p.keys[hole], p.keys[last] = moved, *new(K)
	p.keys = p.keys[:last]
	if p.places.release(i) {
		p.places.rebuild(p.places.hash)
		p.resize()
	}
	return true
}

// resize gives the list as much room as the map has.
func (p *Pool[K]) resize() {
	p.keys = append(memory.Make[K](len(p.places.slots) / 4 * 3)[:0], p.keys...)
}

// Random returns a key, each with the same chance, or false if the pool is empty.
func (p *Pool[K]) Random() (key K, ok bool) {
	if len(p.keys) == 0 {
		return key, false
	}
	return p.keys[p.random.IntN(len(p.keys))], true
}

// Has reports whether the pool has key.
func (p *Pool[K]) Has(key K) bool {
	_, ok := p.places.Get(key)
	return ok
}

// Len returns the number of keys.
func (p *Pool[K]) Len() int { return len(p.keys) }

// All iterates over the keys as [Map.All] does.
func (p *Pool[K]) All() iter.Seq[K] { return p.places.Keys() }
