package hashtable

import (
	"iter"
	"math/rand/v2"

	"github.com/hashloom/hashloom/internal/memory"
)

// MaxPoolLen is the limit on the keys of a [Pool].
const MaxPoolLen = 1 << 30

// A Pool is a set from which a uniformly random key can be picked. Insert, Delete
// and Random are each O(1), and memory falls with the count.
type Pool[K comparable] struct {
	// Each points at the other, so that moving a key in the list needs no lookup.
	places *Map[K, uint32] // in list
	list   []uint32        // of slots
	random *rand.Rand
}

// NewPool returns an empty pool, seeded at random.
func NewPool[K comparable]() *Pool[K] {
	p := &Pool[K]{places: NewMap[K, uint32](0)}
	p.Seed(rand.Uint64())
	return p
}

// Seed makes the picks repeatable: the same seed and calls give the same picks in
// every run.
func (p *Pool[K]) Seed(seed uint64) { p.random = rand.New(rand.NewPCG(seed, 0)) }

// Insert adds key, and reports whether it did. It does not if the pool has the
// key, or if the key is a NaN, which could never be deleted. It panics past [MaxPoolLen].
func (p *Pool[K]) Insert(key K) bool {
	m := p.places
	s, _, hash := m.find(key)
	if s != nil || m.kind == otherKeys && isNaN(key) {
		return false
	}
	if len(p.list) == MaxPoolLen {
		panic("hashtable: the pool is full")
	}
	if m.room == 0 {
		p.rebuild()
		hash = m.hash(key)
	}
	i := m.claim(hash)
	m.slots[i] = slot[K, uint32]{uint32(len(p.list)), key}
	p.list = append(p.list, uint32(i))
	return true
}

// Delete removes key, and reports whether the pool had it.
func (p *Pool[K]) Delete(key K) bool {
	s, i, _ := p.places.find(key)
	if s == nil {
		return false
	}
	// The last of the list fills the hole. It may be the one deleted.
	last := len(p.list) - 1
	hole, moved := s.value, p.list[last]
	p.places.slots[moved].value, p.list[hole] = hole, moved
	if p.list = p.list[:last]; p.places.release(i) {
		p.rebuild()
	}
	return true
}

// rebuild resizes the map, and writes the list anew with as much room.
func (p *Pool[K]) rebuild() {
	m := p.places
	m.rebuild(m.hashSlots)
	p.list = memory.Make[uint32](m.count + m.room)[:m.count]
	for i := 0; i < len(m.slots); i += windowSize {
		for set := windowAt(m.control, i).lives(); set != 0; set &= set - 1 {
			at := i + first(set)
			p.list[m.slots[at].value] = uint32(at)
		}
	}
}

// Random returns a key, each with the same chance, or false if the pool is empty.
func (p *Pool[K]) Random() (key K, ok bool) {
	if len(p.list) == 0 {
		return key, false
	}
	return p.places.slots[p.list[p.random.IntN(len(p.list))]].key, true
}

// Has reports whether the pool has key.
func (p *Pool[K]) Has(key K) bool {
	_, ok := p.places.Get(key)
	return ok
}

// Len returns the number of keys.
func (p *Pool[K]) Len() int { return len(p.list) }

// All iterates over the keys as [Map.All] does.
func (p *Pool[K]) All() iter.Seq[K] { return p.places.Keys() }
