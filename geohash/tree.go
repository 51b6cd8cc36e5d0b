package geohash

import (
	"math/bits"
	"slices"
)

// A tree holds points grouped by cell. A node cuts its cell into 16 by 16, and
// keeps those row by row: so the part of a row that a search touches is one run of
// entries, where geohash order would scatter it. A crowded cell is a node itself.
type tree struct {
	entries []entry
	nodes   []node // the root first; none if the entries are few
}

type entry struct {
	site
	index int32
}

const (
	sideBits  = 4
	side      = 1 << sideBits
	rootShift = 32 - sideBits // from a line of the finest grid to one of the root's
	// maxLeaf is the most entries in a cell that is not a node, unless all are at one spot.
	maxLeaf = 96
)

type node struct {
	rows   [side]nodeRow
	starts [side*side + 1]uint32 // of each cell's entries
}

type nodeRow struct {
	firstChild uint32
	filled     uint16 // a bit for each cell that has entries
	crowded    uint16 // a bit for each cell that is a node; those nodes are adjacent
}

func (r nodeRow) child(x uint32) uint32 {
	return r.firstChild + uint32(bits.OnesCount16(r.crowded&(1<<(x%side)-1)))
}

// A spot stands for an entry while the tree is sorted.
type spot struct {
	x, y, from uint32
}

func (s spot) cell(shift int) uint8 { return uint8(s.y>>(shift&31)<<sideBits | s.x>>(shift&31)%side) }

// newTree sorts count entries, which pointAt supplies, by cell.
func newTree(count int, pointAt func(i int) (Point, int32)) *tree {
	t := &tree{entries: make([]entry, count)}
	spots := make([]spot, count)
	for i := range spots {
		p, _ := pointAt(i)
		spots[i] = spot{column(p.Lon), row(p.Lat), uint32(i)}
	}
	if count > maxLeaf {
		t.nodes = make([]node, 1, 1+count/256)
		t.split(0, spots, make([]spot, count), 0, rootShift)
		t.nodes = slices.Clone(t.nodes) // sheds the spare capacity
	}
	// Fetching first and working after lets the cache misses overlap.
	for i, s := range spots {
		t.entries[i].Point, t.entries[i].index = pointAt(int(s.from))
	}
	for i := range t.entries {
		t.entries[i].cosLat = cosDegrees(t.entries[i].Lat)
	}
	return t
}

// split makes a node of spots, which start at offset in the whole list.
func (t *tree) split(at uint32, spots, scratch []spot, offset uint32, shift int) {
	var n node
	for _, s := range spots {
		n.starts[int(s.cell(shift))+1]++
	}
	for cell := range side * side {
		n.starts[cell+1] += n.starts[cell]
	}
	next := n.starts
	for _, s := range spots {
		cell := s.cell(shift)
		scratch[next[cell]] = s
		next[cell]++
	}
	copy(spots, scratch)

	for y := range uint32(side) {
		r := &n.rows[y]
		r.firstChild = uint32(len(t.nodes))
		within := func(x uint32) []spot { return spots[n.starts[y*side+x]:n.starts[y*side+x+1]] }
		for x := range uint32(side) {
			if len(within(x)) > 0 {
				r.filled |= 1 << x
			}
			if len(within(x)) > maxLeaf && !allAtOneSpot(within(x)) {
				r.crowded |= 1 << x
				t.nodes = append(t.nodes, node{})
			}
		}
		for rest := r.crowded; rest != 0; rest &= rest - 1 {
			x := uint32(bits.TrailingZeros16(rest))
			t.split(r.child(x), within(x), scratch, offset+n.starts[y*side+x], shift-sideBits)
		}
	}
	for cell := range n.starts {
		n.starts[cell] += offset
	}
	t.nodes[at] = n
}

func allAtOneSpot(spots []spot) bool {
	for _, s := range spots {
		if s.x != spots[0].x || s.y != spots[0].y {
			return false
		}
	}
	return true
}

// search calls visit with runs of entries that hold, once each, all those in the
// rects, and perhaps others.
func (t *tree) search(rects []rect, visit func([]entry)) {
	switch {
	case len(t.nodes) == 0:
		visit(t.entries)
	case len(rects) == 1:
		t.walk(0, rects[0], rootShift, visit)
	default:
		for i, r := range rects {
			t.walk(0, r, rootShift, func(run []entry) {
				for j := range run {
					if firstHolder(rects, run[j].Point) == i {
						visit(run[j : j+1])
					}
				}
			})
		}
	}
}

func firstHolder(rects []rect, p Point) int {
	x, y := column(p.Lon), row(p.Lat)
	return slices.IndexFunc(rects, func(r rect) bool { return r.holds(rect{x, x, y, y}) })
}

// walk visits the cells of a node that r, which lies within it, touches.
func (t *tree) walk(at uint32, r rect, shift int, visit func([]entry)) {
	n, size := &t.nodes[at], uint32(1)<<(shift&31)
	x0, x1, y0, y1 := r.x0>>(shift&31)%side, r.x1>>(shift&31)%side, r.y0>>(shift&31)%side, r.y1>>(shift&31)%side
	for y := y0; y <= y1; y++ {
		// Only the cells on the edge of r have parts to leave out.
		edge := uint32(1)<<x0 | 1<<x1
		if y == y0 || y == y1 {
			edge = 2<<x1 - 1<<x0
		}
		starts := (*[side + 1]uint32)(n.starts[y*side:])
		from := starts[x0]
		for rest := edge & uint32(n.rows[y].crowded); rest != 0; rest &= rest - 1 {
			x := uint32(bits.TrailingZeros32(rest)) % side
			if from < starts[x] {
				visit(t.entries[from:starts[x]])
			}
			from = starts[x+1]
			west, south := (r.x0&-size)+(x-x0)*size, (r.y0&-size)+(y-y0)*size
			part := rect{max(r.x0, west), min(r.x1, west+size-1), max(r.y0, south), min(r.y1, south+size-1)}
			t.walk(n.rows[y].child(x), part, shift-sideBits, visit)
		}
		if from < starts[x1+1] {
			visit(t.entries[from:starts[x1+1]])
		}
	}
}
