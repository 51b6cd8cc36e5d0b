package geohash

import (
	"fmt"
	"math"
	"slices"
)

// MaxPoints is the limit on the points of one [Index].
const MaxPoints = math.MaxInt32

// An Index finds points by where they are. It knows each by a number: its place in
// the list given to [NewIndex], or the one that [Index.Add] returned. The zero
// value is empty.
type Index struct {
	// Each tree is over four times the size of the next, so a point is sorted again
	// only a logarithmic number of times. The newest points wait in fresh.
	trees []*tree
	fresh tree

	numbers int      // handed out so far
	gone    []uint64 // a bit for each number whose point was removed; may be short
	buried  int      // removed points that are still in a tree
	free    []int32  // numbers of removed points that are not
}

// A PointError says what is wrong with one point of a list.
type PointError struct {
	Index int
	Err   error
}

func (e *PointError) Error() string { return fmt.Sprintf("%v, in point %d", e.Err, e.Index) }

func (e *PointError) Unwrap() error { return e.Err }

var errFull = fmt.Errorf("an index holds at most %d points", MaxPoints)

// NewIndex indexes points. It keeps no reference to them. A point that is not on
// the map is reported as a [*PointError].
func NewIndex(points []Point) (*Index, error) {
	if len(points) > MaxPoints {
		return nil, errFull
	}
	for i, p := range points {
		if !onMap(p.Lat, p.Lon) {
			return nil, &PointError{i, p.Validate()}
		}
	}
	all := newTree(len(points), func(i int) (Point, int32) { return points[i], int32(i) })
	return &Index{trees: []*tree{all}, numbers: len(points)}, nil
}

// Len returns the number of points.
func (ix *Index) Len() int { return ix.numbers - ix.buried - len(ix.free) }

// Add adds a point and returns its number, which is the next in turn or else that
// of a point that was removed. Now and then it sorts many points again.
func (ix *Index) Add(p Point) (int, error) {
	if err := p.Validate(); err != nil {
		return 0, err
	}
	number := ix.numbers
	switch last := len(ix.free) - 1; {
	case last >= 0:
		number, ix.free = int(ix.free[last]), ix.free[:last]
		ix.gone[number/64] &^= 1 << (number % 64)
	case number == MaxPoints:
		return 0, errFull
	default:
		ix.numbers++
	}
	if ix.fresh.entries = append(ix.fresh.entries, entry{siteOf(p), int32(number)}); len(ix.fresh.entries) > maxLeaf {
		keep, size := len(ix.trees), len(ix.fresh.entries)
		for ; keep > 0 && len(ix.trees[keep-1].entries) <= 4*size; keep-- {
			size += len(ix.trees[keep-1].entries)
		}
		ix.merge(keep)
	}
	return number, nil
}

// Remove removes the point with this number, and reports whether there was one.
func (ix *Index) Remove(number int) bool {
	if number < 0 || number >= ix.numbers || ix.isGone(int32(number)) {
		return false
	}
	for len(ix.gone) <= number/64 {
		ix.gone = append(ix.gone, 0)
	}
	ix.gone[number/64] |= 1 << (number % 64)
	if ix.buried++; ix.buried > ix.Len()/4 {
		ix.merge(0)
	}
	return true
}

func (ix *Index) isGone(number int32) bool {
	word := uint(number) / 64
	return word < uint(len(ix.gone)) && ix.gone[word]>>(uint(number)%64)&1 != 0
}

// merge makes one tree of all points but those in the first few trees.
func (ix *Index) merge(keep int) {
	var live []entry
	for _, t := range append(ix.trees[keep:], &ix.fresh) {
		live = slices.Grow(live, len(t.entries))
		for _, e := range t.entries {
			if ix.isGone(e.index) {
				ix.free, ix.buried = append(ix.free, e.index), ix.buried-1
			} else {
				live = append(live, e)
			}
		}
	}
	clear(ix.trees[keep:])
	ix.trees = append(ix.trees[:keep], newTree(len(live), func(i int) (Point, int32) { return live[i].Point, live[i].index }))
	ix.fresh.entries = ix.fresh.entries[:0]
}

func (ix *Index) search(box Box, visit func([]entry)) {
	rects := box.appendRects(make([]rect, 0, maxRects))
	for _, t := range ix.trees {
		t.search(rects, visit)
	}
	visit(ix.fresh.entries)
}
