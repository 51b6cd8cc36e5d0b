package minhash

import (
	"math/bits"
	"slices"
)

// A table finds entries by hash, in four bytes each, because their owner can
// work an entry's hash out again. It is probed linearly, and a hash has one slot
// however many entries share it.
//
// From the top, a slot holds a tag of the hash, which is never zero; a bit that
// marks a crowd; and the number of the entry or of the crowd.
type table struct {
	hashOf   func(entry uint32) uint64
	slots    []uint32
	crowdBit uint32
	crowds   [][]uint32
	unused   []uint32 // crowds
	places   []uint32 // of each entry in its crowd; nil until one is sought in a large crowd
}

const smallCrowd = 64

func (t *table) reset(slots []uint32, capacity int) {
	*t = table{hashOf: t.hashOf, slots: slots, crowdBit: 1 << bits.Len(uint(capacity))}
}

func (t *table) home(hash uint64) int { return int(hash >> 32 * uint64(len(t.slots)) >> 32) }

func (t *table) next(at int) int {
	if at++; at == len(t.slots) {
		return 0
	}
	return at
}

func (t *table) tag(hash uint64) uint32 { return max(uint32(hash)&-(2*t.crowdBit), 2*t.crowdBit) }

func (t *table) number(slot uint32) uint32 { return slot & (t.crowdBit - 1) }

func (t *table) slotHash(slot uint32) uint64 {
	if slot&t.crowdBit != 0 {
		return t.hashOf(t.crowds[t.number(slot)][0])
	}
	return t.hashOf(t.number(slot))
}

// find returns the place of the hash, or the empty one that it would take.
func (t *table) find(hash uint64) int {
	tag, span := t.tag(hash), 2*t.crowdBit
	at := t.home(hash)
	for at += skipOthers(t.slots[at:], tag, span); ; at = t.next(at) {
		if slot := t.slots[at]; slot == 0 || slot^tag < span && t.slotHash(slot) == hash {
			return at
		}
	}
}

func (t *table) appendEntries(dst []uint32, hash uint64) []uint32 {
	switch slot := t.slots[t.find(hash)]; {
	case slot == 0:
		return dst
	case slot&t.crowdBit != 0:
		return append(dst, t.crowds[t.number(slot)]...)
	default:
		return append(dst, t.number(slot))
	}
}

func (t *table) insert(hash uint64, entry uint32) {
	switch slot := &t.slots[t.find(hash)]; {
	case *slot == 0:
		*slot = t.tag(hash) | entry
	case *slot&t.crowdBit != 0:
		t.join(t.number(*slot), entry)
	default:
		crowd := uint32(len(t.crowds))
		if last := len(t.unused) - 1; last >= 0 {
			crowd, t.unused = t.unused[last], t.unused[:last]
		} else {
			t.crowds = append(t.crowds, nil)
		}
		t.join(crowd, t.number(*slot))
		t.join(crowd, entry)
		*slot = t.tag(hash) | t.crowdBit | crowd
	}
}

func (t *table) join(number, entry uint32) {
	if t.places != nil {
		t.places[entry] = uint32(len(t.crowds[number]))
	}
	t.crowds[number] = append(t.crowds[number], entry)
}

// leave puts the last of a crowd in the place of entry, and returns the rest.
func (t *table) leave(crowd []uint32, entry uint32) []uint32 {
	rest, last := crowd[:len(crowd)-1], crowd[len(crowd)-1]
	if t.places == nil {
		if len(crowd) <= smallCrowd {
			crowd[slices.Index(crowd, entry)] = last
			return rest
		}
		t.places = make([]uint32, t.crowdBit)
		for _, members := range t.crowds {
			for at, member := range members {
				t.places[member] = uint32(at)
			}
		}
	}
	crowd[t.places[entry]], t.places[last] = last, t.places[entry]
	return rest
}

func (t *table) remove(entry uint32) {
	hash := t.hashOf(entry)
	hole := t.find(hash)
	if slot := t.slots[hole]; slot&t.crowdBit != 0 {
		number := t.number(slot)
		crowd := t.leave(t.crowds[number], entry)
		if t.crowds[number] = crowd; len(crowd) == 1 {
			t.slots[hole], t.crowds[number], t.unused = t.tag(hash)|crowd[0], nil, append(t.unused, number)
		}
		return
	}
	// Slots move back into the hole unless that would put them before their home.
	behind := func(at, other int) int { return (at - other + len(t.slots)) % len(t.slots) }
	for at := t.next(hole); t.slots[at] != 0; at = t.next(at) {
		if behind(at, t.home(t.slotHash(t.slots[at]))) >= behind(at, hole) {
			t.slots[hole], hole = t.slots[at], at
		}
	}
	t.slots[hole] = 0
}
