package engine

import (
	"math/bits"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// A member draws xorshift64*(key hash XOR name hash). The xorshift is linear, so
// it is applied to each half alone, and a member then costs an XOR and a product.
const drawMultiplier = 2685821657736338717

var drawDivisor = inverseOfOdd[uint64](drawMultiplier)

func xorshift(x uint64) uint64 {
	x ^= x >> 12
	x ^= x << 25
	return x ^ x>>27
}

// Rendezvous holds a contest among all members for every hash.
type Rendezvous struct {
	seats   []rendezvousSeat
	classes []weightClass
	contest
}

type rendezvousSeat struct {
	half   uint64
	weight uint32
	id     ID
}

// A weightClass is the members of one weight, among whom the highest draw wins.
// The search keeps only that draw. It leads back to the member's half, and a
// hash table to the member.
type weightClass struct {
	halves []uint64 // padded with copies of the first, for highestDraw
	seats  []uint16 // open addressing on the top bits of a half
	shift  uint8
	weight uint32
}

// NewRendezvous prepares the contest.
func NewRendezvous(members []Member) *Rendezvous {
	r := &Rendezvous{seats: make([]rendezvousSeat, len(members)), contest: newContest(members)}
	byWeight := map[uint32][]uint16{}
	var weights []uint32
	for i, m := range members {
		r.seats[i] = rendezvousSeat{xorshift(xxhash.Sum64String(m.Name)), m.Weight, m.ID}
		if byWeight[m.Weight] == nil {
			weights = append(weights, m.Weight)
		}
		byWeight[m.Weight] = append(byWeight[m.Weight], uint16(i))
	}
	// The heavy classes go first because they rule out most of the others.
	slices.Sort(weights)
	for _, weight := range slices.Backward(weights) {
		r.classes = append(r.classes, r.newClass(byWeight[weight]))
	}
	return r
}

func (r *Rendezvous) newClass(seats []uint16) weightClass {
	indexBits := bits.Len(uint(len(seats))) + 4 // at most a sixteenth full
	c := weightClass{
		halves: slices.Repeat([]uint64{r.seats[seats[0]].half}, paddedLength(len(seats))),
		seats:  slices.Repeat([]uint16{nobody}, 1<<indexBits),
		shift:  uint8(64 - indexBits),
		weight: r.seats[seats[0]].weight,
	}
	for i, seat := range seats {
		c.halves[i] = r.seats[seat].half
		cell := int(c.halves[i] >> c.shift)
		for c.seats[cell] != nobody {
			cell = (cell + 1) & (len(c.seats) - 1)
		}
		c.seats[cell] = seat
	}
	return c
}

// seatOf returns the first member of c that has this draw for the key.
func (r *Rendezvous) seatOf(c *weightClass, key, draw uint64) uint16 {
	half := draw*drawDivisor ^ key
	for cell := int(half >> (c.shift & 63)); ; cell = (cell + 1) & (len(c.seats) - 1) {
		if seat := c.seats[cell]; r.seats[seat].half == half {
			return seat
		}
	}
}

// Owner implements Engine.
func (r *Rendezvous) Owner(hash uint64) ID {
	key := xorshift(hash)
	if r.logs == nil {
		c := &r.classes[0]
		return r.seats[r.seatOf(c, key, highestDraw(c.halves, key))].id
	}
	var best entrant
	for i := range r.classes {
		c := &r.classes[i]
		if draw := highestDraw(c.halves, key); i == 0 || best.mayLoseTo(draw, c.weight) {
			seat := r.seatOf(c, key, draw)
			if e := r.entrant(draw, c.weight, r.seats[seat].id, int(seat)); i == 0 || e.beats(best) {
				best = e
			}
		}
	}
	return best.id
}

// Prefer orders members by their scores.
func (r *Rendezvous) Prefer(s *Scratch, hash uint64, n int) []ID {
	key := xorshift(hash)
	return r.rank(s, n, func(entrants []entrant, b bar) []entrant {
		for i, seat := range r.seats {
			if draw := (key ^ seat.half) * drawMultiplier; b.admits(draw, seat.weight) {
				entrants = append(entrants, r.entrant(draw, seat.weight, seat.id, i))
			}
		}
		return entrants
	})
}

// Size implements Engine.
func (r *Rendezvous) Size() int {
	size := sizeOf(r.seats) + sizeOf(r.classes)
	for _, c := range r.classes {
		size += sizeOf(c.halves) + sizeOf(c.seats)
	}
	return size
}
