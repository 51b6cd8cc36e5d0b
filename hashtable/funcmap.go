package hashtable

import (
	"hash/maphash"
	"iter"
)

// A FuncMap is a [Map] with the caller's hash and equality, for keys such as
// slices. A key must not change while it is in the map.
type FuncMap[K, V any] struct {
	table[K, V]
	hashKey func(maphash.Seed, K) uint64
	keySeed maphash.Seed
	equal   func(a, b K) bool
}

// NewFuncMap returns a map with room for sizeHint entries. Equal keys must have
// the same hash, which should depend on the seed, as [maphash.Bytes] does.
func NewFuncMap[K, V any](sizeHint int, hash func(maphash.Seed, K) uint64, equal func(a, b K) bool) *FuncMap[K, V] {
	m := &FuncMap[K, V]{hashKey: hash, keySeed: maphash.MakeSeed(), equal: equal}
	m.init(sizeHint)
	return m
}

func (m *FuncMap[K, V]) hash(key K) uint64 { return scramble(m.hashKey(m.keySeed, key), m.seed) }

func (m *FuncMap[K, V]) hashSlots(slots []*slot[K, V], hashes []uint64) {
	for i, s := range slots {
		hashes[i] = m.hash(s.key)
	}
}

// find is that of Map, which a call to compare keys would slow.
func (m *FuncMap[K, V]) find(key K) (index int, hash uint64) {
	hash, mask := m.hash(key), len(m.slots)-1
	for i := m.home(hash); ; i = (i + windowSize) & mask {
		w := windowAt(m.control, i)
		for set := w.matches(tagOf(hash)); set != 0; set &= set - 1 {
			if at := (i + first(set)) & mask; m.equal(m.slots[at].key, key) {
				return at, hash
			}
		}
		if w.empties() != 0 {
			return -1, hash
		}
	}
}

// Get returns the value of key, and whether the map has it.
func (m *FuncMap[K, V]) Get(key K) (value V, ok bool) {
	if i, _ := m.find(key); i >= 0 {
		return m.slots[i].value, true
	}
	return value, false
}

// Put sets the value of key.
func (m *FuncMap[K, V]) Put(key K, value V) {
	i, hash := m.find(key)
	switch {
	case i >= 0:
		m.slots[i] = slot[K, V]{value, key}
	case m.room == 0:
		m.rebuild(m.hashSlots)
		m.Put(key, value)
	default:
		*slotAt(m.slots, m.claim(hash)) = slot[K, V]{value, key}
	}
}

// Delete removes key, and reports whether the map had it.
func (m *FuncMap[K, V]) Delete(key K) bool {
	i, _ := m.find(key)
	if i >= 0 && m.release(i) {
		m.rebuild(m.hashSlots)
	}
	return i >= 0
}

// Len returns the number of entries.
func (m *FuncMap[K, V]) Len() int { return m.count }

// Clear removes all entries, and keeps the memory for new ones.
func (m *FuncMap[K, V]) Clear() { m.clear() }

// All iterates as [Map.All] does.
func (m *FuncMap[K, V]) All() iter.Seq2[K, V] {
	return m.all(func(key K, _ V) (V, bool) { return m.Get(key) })
}

// Keys iterates as [Map.All] does.
func (m *FuncMap[K, V]) Keys() iter.Seq[K] { return keys(m.All()) }

// Values iterates as [Map.All] does.
func (m *FuncMap[K, V]) Values() iter.Seq[V] { return values(m.All()) }
