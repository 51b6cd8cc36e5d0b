package hashtable

import (
	"iter"
	"runtime"
	"unsafe"

	"github.com/hashloom/hashloom/internal/prefetch"
)

// A Map is a hash table with open addressing. Its keys compare as those of the
// built-in map do.
type Map[K comparable, V any] struct {
	table[K, V]
	kind keyKind
}

// NewMap returns a map with room for sizeHint entries.
func NewMap[K comparable, V any](sizeHint int) *Map[K, V] {
	m := &Map[K, V]{kind: kindOf[K]()}
	m.init(sizeHint)
	return m
}

// hashSlots is what a rebuild calls. Strings lie anywhere, so it fetches them together.
func (m *Map[K, V]) hashSlots(slots []*slot[K, V], hashes []uint64) {
	if m.kind == stringKeys && len(m.slots) > cachedSlots {
		var addresses [2 * moveBatch]unsafe.Pointer
		ends := addresses[:0]
		for _, s := range slots {
			ends = appendEnds(ends, *(*string)(unsafe.Pointer(&s.key)))
		}
		prefetch.Lines(ends)
	}
	for i, s := range slots {
		hashes[i] = m.hash(s.key)
	}
}

// find returns the slot of key, or nil, with its index, and the hash of key.
func (m *Map[K, V]) find(key K) (found *slot[K, V], index int, hash uint64) {
	// The commonest cases are spared a call.
	switch size := unsafe.Sizeof(key); {
	case size == 8 && m.kind == integerKeys:
		hash = scramble(*(*uint64)(unsafe.Pointer(&key)), m.seed)
	case size == unsafe.Sizeof("") && m.kind == stringKeys:
		hash = reseed(secret.Sum(*(*string)(unsafe.Pointer(&key))), m.seed)
	default:
		hash = m.hash(key)
	}
	mask := len(m.slots) - 1
	for i := int(hash >> (m.shift & 63)); ; i = (i + windowSize) & mask {
		w := windowAt(m.control, i)
		for set := w.matches(tagOf(hash)); set != 0; set &= set - 1 {
			// This read need not wait for the control bytes, so a CPU that expects a
			// match fetches the slots alongside them: one cache miss in place of two.
			runtime.KeepAlive(*(*byte)(unsafe.Pointer(slotAt(m.slots, i))))
			index = (i + first(set)) & mask
			if found = slotAt(m.slots, index); found.key == key {
				return found, index, hash
			}
		}
		if w.empties() != 0 {
			return nil, -1, hash
		}
	}
}

// Get returns the value of key, and whether the map has it.
func (m *Map[K, V]) Get(key K) (value V, ok bool) {
	if s, _, _ := m.find(key); s != nil {
		return s.value, true
	}
	return
}

// Put sets the value of key.
func (m *Map[K, V]) Put(key K, value V) {
	if s, _, hash := m.find(key); s != nil {
		*s = slot[K, V]{value, key}
	} else {
		m.insert(key, value, hash)
	}
}

func (m *Map[K, V]) insert(key K, value V, hash uint64) {
	if m.room == 0 {
		m.rebuild(m.hashSlots)
		hash = m.hash(key)
	}
	*slotAt(m.slots, m.claim(hash)) = slot[K, V]{value, key}
}

// Delete removes key, and reports whether the map had it. A map that falls
// below an eighth full shrinks, unless it takes under 64 KiB.
func (m *Map[K, V]) Delete(key K) bool {
	_, i, _ := m.find(key)
	if i >= 0 && m.release(i) {
		m.rebuild(m.hashSlots)
	}
	return i >= 0
}

// Len returns the number of entries.
func (m *Map[K, V]) Len() int { return m.count }

// Clear removes all entries, and keeps the memory for new ones.
func (m *Map[K, V]) Clear() { m.clear() }

// All iterates over the entries. The map may change meanwhile, with the rules of
// the built-in map: a deleted entry is not produced, and a new one may be.
func (m *Map[K, V]) All() iter.Seq2[K, V] {
	return m.all(func(key K, old V) (V, bool) {
		if isNaN(key) {
			return old, m.count > 0
		}
		return m.Get(key)
	})
}

// Keys iterates as [Map.All] does.
func (m *Map[K, V]) Keys() iter.Seq[K] { return keys(m.All()) }

// Values iterates as [Map.All] does.
func (m *Map[K, V]) Values() iter.Seq[V] { return values(m.All()) }
