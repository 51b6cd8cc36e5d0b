package hashtable

import (
	"iter"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"unsafe"

	"github.com/hashloom/hashloom/internal/memory"
	"github.com/hashloom/hashloom/internal/prefetch"
)

// MaxPoolLen is the limit on the keys of a [Pool].
const MaxPoolLen = math.MaxInt32

// A Pool is a set from which a uniformly random key can be picked. Insert, Delete
// and Random are each O(1), and memory falls with the count.
type Pool[K comparable] struct {
	members []member[K]
	// The table leads from a digest to a place in members, so that neither growing nor
	// moving a member reads a key.
	places  table[digest, uint32]
	kind    keyKind
	keySeed uint64
	random  *rand.Rand
}

// A digest is part of a key's hash. It is never 0, which a free slot has.
type digest uint32

type member[K comparable] struct {
	key    K
	digest digest
}

// NewPool returns an empty pool, seeded at random.
func NewPool[K comparable]() *Pool[K] {
	p := &Pool[K]{kind: kindOf[K](), keySeed: rand.Uint64()}
	p.places.init(0)
	p.Seed(rand.Uint64())
	return p
}

// Seed makes the picks repeatable: the same seed and calls give the same picks in
// every run.
func (p *Pool[K]) Seed(seed uint64) { p.random = rand.New(rand.NewPCG(seed, 0)) }

func (p *Pool[K]) hash(d digest) uint64 { return reseed(uint64(d), p.places.seed) }

// find is that of Map, with the keys out of line.
func (p *Pool[K]) find(key K) (index int, d digest) {
	d = max(1, digest(hashOf(key, p.kind, p.keySeed)>>32))
	t, hash := &p.places, p.hash(d)
	mask := len(t.slots) - 1
	for i := t.home(hash); ; i = (i + windowSize) & mask {
		w := windowAt(t.control, i)
		for set := w.matches(tagOf(hash)); set != 0; set &= set - 1 {
			runtime.KeepAlive(slotAt(t.slots, i).key)
			index = (i + first(set)) & mask
			if s := slotAt(t.slots, index); s.key == d && p.members[s.value].key == key {
				return index, d
			}
		}
		if w.empties() != 0 {
			return -1, d
		}
	}
}

// Insert adds key, and reports whether it did. It does not if the pool has the
// key, or if the key is a NaN, which could never be deleted. It panics past [MaxPoolLen].
func (p *Pool[K]) Insert(key K) bool {
	i, d := p.find(key)
	if i >= 0 || p.kind == otherKeys && isNaN(key) {
		return false
	}
	if len(p.members) == MaxPoolLen {
		panic("hashtable: the pool is full")
	}
	if p.places.room == 0 {
		p.rebuild()
	}
	*p.places.claim(p.hash(d)) = slot[digest, uint32]{uint32(len(p.members)), d}
	p.members = append(p.members, member[K]{key, d})
	return true
}

// Delete removes key, and reports whether the pool had it.
func (p *Pool[K]) Delete(key K) bool {
	i, _ := p.find(key)
	if i < 0 {
		return false
	}
	// The last member fills the hole. It may be the one deleted.
	t, last := &p.places, len(p.members)-1
	if last >= cachedSlots && last%prefetchStep == 0 {
		p.prefetch(p.members[last-2*prefetchStep : last-prefetchStep])
	}
	hole, moved := t.slots[i].value, p.members[last]
	at := t.home(p.hash(moved.digest))
	for t.slots[at] != (slot[digest, uint32]{uint32(last), moved.digest}) {
		at = (at + 1) & (len(t.slots) - 1)
	}
	t.slots[at].value = hole
	p.members[hole], p.members[last] = moved, member[K]{}
	if p.members = p.members[:last]; t.release(i) {
		p.rebuild()
	}
	return true
}

// prefetch asks for the slots of the members that later deletes will move.
func (p *Pool[K]) prefetch(members []member[K]) {
	var addresses [prefetchStep]unsafe.Pointer
	for i := range addresses {
		addresses[i] = unsafe.Pointer(&p.places.slots[p.places.home(p.hash(members[i].digest))])
	}
	prefetch.Lines(addresses[:])
}

// rebuild resizes the table, and gives the list as much room.
func (p *Pool[K]) rebuild() {
	p.places.rebuild(func(slots []*slot[digest, uint32], hashes []uint64) {
		for i, s := range slots {
			hashes[i] = p.hash(s.key)
		}
	})
	if room := len(p.members) + p.places.room; room != cap(p.members) {
		p.members = append(memory.Make[member[K]](room)[:0], p.members...)
	}
}

// Random returns a key, each with the same chance, or false if the pool is empty.
func (p *Pool[K]) Random() (key K, ok bool) {
	if len(p.members) == 0 {
		return key, false
	}
	return p.members[p.random.IntN(len(p.members))].key, true
}

// Has reports whether the pool has key.
func (p *Pool[K]) Has(key K) bool {
	i, _ := p.find(key)
	return i >= 0
}

// Len returns the number of keys.
func (p *Pool[K]) Len() int { return len(p.members) }

// All iterates over a copy of the keys, less those that are deleted meanwhile.
func (p *Pool[K]) All() iter.Seq[K] {
	return func(yield func(K) bool) {
		for i, m := range slices.Clone(p.members) {
			if (i < len(p.members) && p.members[i] == m || p.Has(m.key)) && !yield(m.key) {
				return
			}
		}
	}
}
