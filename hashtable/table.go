package hashtable

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"math/rand/v2"
	"unsafe"

	"github.com/hashloom/hashloom/internal/memory"
)

// A control byte says what its slot holds. That of a live slot is 0x80 plus seven
// bits of the key's hash.
const (
	empty   = 0
	deleted = 1
	live    = 0x80
)

const (
	windowSize = 8
	minSlots   = windowSize
	keptBytes  = 64 << 10 // a table up to this size grows fourfold, and is not worth shrinking
	lowBits    = 0x0101010101010101
	highBits   = 0x8080808080808080
)

// The value comes first, because an empty last field would be padded.
type slot[K, V any] struct {
	value V
	key   K
}

// A table is the storage of Map and FuncMap: open addressing with linear probing,
// a window of control bytes at a time. The top bits of a hash choose the first
// slot, so a resize reads and writes in order.
type table[K, V any] struct {
	control []byte // one a slot, then the first window again
	slots   []slot[K, V]
	shift   uint8
	seed    uint64
	count   int
	room    int // empty slots that may be filled before a rebuild
}

// A window is the control bytes of eight slots in a row.
type window uint64

func tagOf(hash uint64) byte { return byte(hash) | live }

// matches has the top bit of each byte that equals tag, and at times of a live
// byte above one that does.
func (w window) matches(tag byte) uint64 {
	x := uint64(w) ^ lowBits*uint64(tag)
	return (x - lowBits) &^ x & highBits
}

func (w window) empties() uint64 { return ^uint64(w|w<<7) & highBits }

func (w window) lives() uint64 { return uint64(w) & highBits }

func (w window) free() uint64 { return ^uint64(w) & highBits }

func first(set uint64) int { return bits.TrailingZeros64(set) >> 3 }

func windowAt(control []byte, i int) window {
	return window(binary.LittleEndian.Uint64((*[windowSize]byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(control)), i))[:]))
}

// slotAt is &slots[i] for an index that a mask has kept in range.
func slotAt[S any](slots []S, i int) *S {
	return (*S)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(slots)), uintptr(i)*unsafe.Sizeof(slots[0])))
}

func (t *table[K, V]) home(hash uint64) int { return int(hash >> (t.shift & 63)) }

// slotsFor returns the fewest slots of which entries fill at most three quarters.
func slotsFor(entries int) int { return max(minSlots, 1<<bits.Len(uint(max(entries, 1)*4-1)/3)) }

func (t *table[K, V]) init(sizeHint int) {
	t.seed = rand.Uint64()
	t.allocate(slotsFor(sizeHint))
}

func (t *table[K, V]) allocate(slots int) {
	t.control, t.slots = memory.Make[byte](slots+windowSize), memory.Make[slot[K, V]](slots)
	t.shift, t.count, t.room = uint8(64-bits.TrailingZeros(uint(slots))), 0, slots/4*3
}

func setControl(control []byte, i int, value byte) {
	control[i] = value
	if i < windowSize {
		control[len(control)-windowSize+i] = value
	}
}

// claim takes a slot for a key that the table lacks. There must be room.
func (t *table[K, V]) claim(hash uint64) int {
	mask := len(t.slots) - 1
	for i := t.home(hash); ; i = (i + windowSize) & mask {
		if free := windowAt(t.control, i).free(); free != 0 {
			i = (i + first(free)) & mask
			t.room += int(t.control[i]) - deleted // a deleted slot was paid for
			t.count++
			setControl(t.control, i, tagOf(hash))
			return i
		}
	}
}

// release frees a slot, and reports whether the table should shrink. The slot can
// be empty again unless a probe may have passed over it, which takes a whole
// window round it with no empty slot.
func (t *table[K, V]) release(i int) (sparse bool) {
	before, after := windowAt(t.control, (i-windowSize)&(len(t.slots)-1)).empties(), windowAt(t.control, i).empties()
	mark := byte(deleted)
	if bits.LeadingZeros64(before)>>3+first(after) < windowSize {
		mark = empty
	}
	t.room += deleted - int(mark)
	t.count--
	setControl(t.control, i, mark)
	t.slots[i] = slot[K, V]{}
	return t.count < len(t.slots)/8 && !t.isSmall(len(t.slots))
}

func (t *table[K, V]) isSmall(slots int) bool {
	return uintptr(slots)*(1+unsafe.Sizeof(t.slots[0])) <= keptBytes
}

const moveBatch = 64

// rebuild moves the entries to new arrays, with room for half as many again. They
// go in batches, so that their cache misses overlap.
func (t *table[K, V]) rebuild(hash func(slots []*slot[K, V], hashes []uint64)) {
	control, slots, count := t.control, t.slots, t.count
	size := slotsFor(count + count/2 + 1)
	switch {
	case size < len(slots):
		// Keys put back in the order that the larger table had would pile up.
		t.seed = rand.Uint64()
	case size > len(slots) && t.isSmall(2*size):
		size *= 2
	}
	t.allocate(size)
	batch := new(struct {
		slots  [moveBatch]*slot[K, V]
		hashes [moveBatch]uint64
	})
	for i := 0; i < len(slots); {
		n := 0
		for ; i < len(slots) && n <= moveBatch-windowSize; i += windowSize {
			for set := windowAt(control, i).lives(); set != 0; set &= set - 1 {
				batch.slots[n] = &slots[i+first(set)]
				n++
			}
		}
		hash(batch.slots[:n], batch.hashes[:n])
		for j, old := range batch.slots[:n] {
			*slotAt(t.slots, t.claim(batch.hashes[j])) = *old
		}
	}
}

func (t *table[K, V]) clear() {
	clear(t.control)
	clear(t.slots)
	t.seed, t.count, t.room = rand.Uint64(), 0, len(t.slots)/4*3
}

// all iterates over the arrays that the table has now. If a rebuild replaces
// them, current gives what has become of each entry.
func (t *table[K, V]) all(current func(K, V) (V, bool)) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		control, slots := t.control, t.slots
		for i := range slots {
			if control[i] < live {
				continue
			}
			key, value, ok := slots[i].key, slots[i].value, true
			if &control[0] != &t.control[0] {
				value, ok = current(key, value)
			}
			if ok && !yield(key, value) {
				return
			}
		}
	}
}

func keys[K, V any](all iter.Seq2[K, V]) iter.Seq[K] {
	return func(yield func(K) bool) { all(func(key K, _ V) bool { return yield(key) }) }
}

func values[K, V any](all iter.Seq2[K, V]) iter.Seq[V] {
	return func(yield func(V) bool) { all(func(_ K, value V) bool { return yield(value) }) }
}
