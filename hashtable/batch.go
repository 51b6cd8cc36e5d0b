package hashtable

import (
	"unsafe"

	"github.com/hashloom/hashloom/internal/prefetch"
)

const (
	batchSize    = 256
	prefetchStep = 16      // keys between prefetches, so that memory works while the next are hashed
	cachedSlots  = 1 << 14 // a table up to this size gains nothing from prefetching
)

// What a first look at the control bytes can tell, other than a likely slot.
const (
	absent = -1
	unsure = -2
)

// GetBatch sets values[i] and found[i] to what Get(keys[i]) returns. Both must
// be at least as long as keys. It is the faster way once a map outgrows the cache.
func (m *Map[K, V]) GetBatch(keys []K, values []V, found []bool) {
	values, found = values[:len(keys)], found[:len(keys)]
	if len(m.slots) <= cachedSlots {
		for i, key := range keys {
			values[i], found[i] = m.Get(key)
		}
		return
	}
	var hashes [batchSize]uint64
	var guesses [batchSize]int
	for start := 0; start < len(keys); start += batchSize {
		batch := keys[start:min(start+batchSize, len(keys))]
		m.hashAll(batch, hashes[:])
		m.guessAll(hashes[:len(batch)], guesses[:])
		if m.kind == stringKeys {
			m.prefetchStrings(guesses[:len(batch)])
		}
		for i, key := range batch {
			switch at := guesses[i]; {
			case at >= 0 && m.slots[at].key == key:
				values[start+i], found[start+i] = m.slots[at].value, true
			case at == absent:
				values[start+i], found[start+i] = *new(V), false
			default:
				values[start+i], found[start+i] = m.Get(key)
			}
		}
	}
}

// hashAll hashes keys and prefetches their control bytes.
func (m *Map[K, V]) hashAll(keys []K, hashes []uint64) {
	var addresses [prefetchStep]unsafe.Pointer
	for start := 0; start < len(keys); start += prefetchStep {
		step := keys[start:min(start+prefetchStep, len(keys))]
		for i, key := range step {
			var hash uint64
			if unsafe.Sizeof(key) == 8 && m.kind == integerKeys { // spared a call
				hash = scramble(*(*uint64)(unsafe.Pointer(&key)), m.seed)
			} else {
				hash = m.hash(key)
			}
			hashes[start+i], addresses[i] = hash, unsafe.Pointer(&m.control[m.home(hash)])
		}
		prefetch.Lines(addresses[:len(step)])
	}
}

// guessAll finds the first slot whose tag matches each hash, and prefetches it.
func (m *Map[K, V]) guessAll(hashes []uint64, guesses []int) {
	var addresses [batchSize]unsafe.Pointer
	n := 0
	for i, hash := range hashes {
		home := m.home(hash)
		w := windowAt(m.control, home)
		switch set := w.matches(tagOf(hash)); {
		case set != 0:
			guesses[i] = (home + first(set)) & (len(m.slots) - 1)
			addresses[n] = unsafe.Pointer(&m.slots[guesses[i]])
			n++
		case w.empties() != 0:
			guesses[i] = absent
		default:
			guesses[i] = unsure
			addresses[n] = unsafe.Pointer(&m.slots[(home+windowSize)&(len(m.slots)-1)])
			n++
		}
	}
	prefetch.Lines(addresses[:n])
}

// prefetchStrings asks for both ends of the keys in the guessed slots.
func (m *Map[K, V]) prefetchStrings(guesses []int) {
	var addresses [2 * batchSize]unsafe.Pointer
	ends := addresses[:0]
	for _, at := range guesses {
		if at >= 0 {
			ends = appendEnds(ends, *(*string)(unsafe.Pointer(&m.slots[at].key)))
		}
	}
	prefetch.Lines(ends)
}

func appendEnds(addresses []unsafe.Pointer, key string) []unsafe.Pointer {
	if key == "" {
		return addresses
	}
	start := unsafe.Pointer(unsafe.StringData(key))
	return append(addresses, start, unsafe.Add(start, len(key)-1))
}
