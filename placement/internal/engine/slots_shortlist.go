package engine

import "sort"

// maxShortlisted bounds a shortlist's memory at 128 MiB.
const maxShortlisted = 1 << 26

// A shortlist holds, for every slot, the members that a bar admits. Each member
// finds its own slots from its best ranks, so that takes no visit to the others.
type shortlist struct {
	bar    bar
	starts []uint32 // by slot
	seats  []uint16
}

// Shortlist readies s for many calls of t.Prefer for about n members, which then
// take no time with the number of members. It must not serve another table after.
func (t *Slots) Shortlist(s *Scratch, n int) {
	each := 3*n + 6 // room for rank to raise its bar once
	if t.members < 64*each || len(t.owners)*each > maxShortlisted {
		return
	}
	list := &shortlist{bar: t.barFor(each), starts: make([]uint32, len(t.owners)+1)}
	eachClaim := func(visit func(slot uint32, seat int)) {
		for i := range t.seats {
			p := t.seats[i].permutation()
			reach := sort.Search(len(t.owners), func(rank int) bool { return !list.bar.admits(t.shape.draw(uint32(rank)), t.seats[i].weight) })
			for rank := range uint32(reach) {
				visit(t.shape.slot(p, rank), i)
			}
		}
	}
	eachClaim(func(slot uint32, _ int) { list.starts[slot]++ })
	for slot := range t.owners {
		list.starts[slot+1] += list.starts[slot]
	}
	list.seats = make([]uint16, list.starts[len(t.owners)])
	eachClaim(func(slot uint32, seat int) {
		list.starts[slot]--
		list.seats[list.starts[slot]] = uint16(seat)
	})
	s.shortlist = list
}
