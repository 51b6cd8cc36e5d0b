package geohash

import (
	"math"
	"math/bits"
	"slices"
)

// Nearest appends to dst the k points nearest to centre, or all if there are fewer,
// in the order of [SortHits]. A centre that fails [Point.Validate] has none.
func (ix *Index) Nearest(dst []Hit, centre Point, k int) []Hit {
	if k = min(k, ix.Len()); k <= 0 || !onMap(centre.Lat, centre.Lon) {
		return dst
	}
	start := len(dst)
	dst = slices.Grow(dst, k)[:start+k]
	s := nearestSearch{centre: siteOf(centre), x: column(centre.Lon), y: row(centre.Lat), best: dst[start:], index: ix}
	for i := range s.best {
		s.best[i] = Hit{Metres: math.Inf(1)}
	}
	for _, t := range ix.trees {
		if len(t.nodes) == 0 {
			s.offer(t.entries)
		} else {
			s.descend(t, 0, Cell{})
		}
	}
	s.offer(ix.fresh.entries)
	for i := range s.best {
		s.best[i].Metres = metresOf(s.best[i].Metres)
	}
	SortHits(s.best)
	return dst
}

// A nearestSearch visits the nearer cells of a node first, and leaves out those
// that cannot hold a better point than the worst that it has.
type nearestSearch struct {
	centre site
	x, y   uint32
	best   []Hit // a heap with the worst on top; Metres holds the haversine
	index  *Index
}

// reach returns the haversine beyond which nothing matters.
func (s *nearestSearch) reach() float64 { return s.best[0].Metres*slack + 1e-28 }

func (s *nearestSearch) offer(run []entry) {
	for i := range run {
		e := &run[i]
		// Latitude alone rules many out: sin x is at least 2x/π.
		if gap := (e.Lat - s.centre.Lat) * (1.0 / 180); gap*gap > s.reach() {
			continue
		}
		if hit := (Hit{int(e.index), s.centre.haversine(&e.site)}); worse(s.best[0], hit) && !s.index.isGone(e.index) {
			s.replaceWorst(hit)
		}
	}
}

func worse(a, b Hit) bool { return a.Metres > b.Metres || a.Metres == b.Metres && a.Index > b.Index }

func (s *nearestSearch) replaceWorst(hit Hit) {
	at := 0
	for child := 1; child < len(s.best); at, child = child, 2*child+1 {
		if child+1 < len(s.best) && worse(s.best[child+1], s.best[child]) {
			child++
		}
		if !worse(s.best[child], hit) {
			break
		}
		s.best[at] = s.best[child]
	}
	s.best[at] = hit
}

// maxRing is how far round the centre cells are taken without a look at their distance.
const maxRing = 2

// descend searches the node of a cell.
func (s *nearestSearch) descend(t *tree, at uint32, cell Cell) {
	n, shift := &t.nodes[at], rootShift-cell.Bits()/2
	enter := func(x, y uint32) {
		if n.rows[y].crowded>>x&1 != 0 {
			s.descend(t, n.rows[y].child(x), Cell{cell.x | x<<shift, cell.y | y<<shift, cell.bits + 2*sideBits})
		} else {
			s.offer(t.entries[n.starts[y*side+x]:n.starts[y*side+x+1]])
		}
	}
	// The cells round the centre mostly leave few of the others in reach.
	var done [side]uint16
	if cell.rect().holds(rect{s.x, s.x, s.y, s.y}) {
		homeX, homeY := s.x>>shift%side, s.y>>shift%side
		for ring := uint32(0); ring <= maxRing && (ring == 0 || math.IsInf(s.reach(), 1)); ring++ {
			for y := homeY - min(homeY, ring); y <= min(homeY+ring, side-1); y++ {
				for x := homeX - min(homeX, ring); x <= min(homeX+ring, side-1); x++ {
					if done[y]>>x&1 == 0 {
						done[y] |= 1 << x
						enter(x, y)
					}
				}
			}
		}
	}
	for rest := s.candidates(make([]candidate, 0, side*side), n, cell.Box(), &done); len(rest) > 0; {
		var next candidate
		if next, rest = takeNearest(rest, s.reach()); next.bound <= s.reach() {
			enter(next.cell%side, next.cell/side)
		}
	}
}

// A candidate is a cell of a node, with a lower bound on the haversine of its points.
type candidate struct {
	bound float64
	cell  uint32
}

// candidates appends the cells within reach that hold points and are not done.
func (s *nearestSearch) candidates(dst []candidate, n *node, box Box, done *[side]uint16) []candidate {
	width, height, reach := (box.East-box.West)/side, (box.North-box.South)/side, s.reach()
	// The sine of half a gap is at least the gap over 180 degrees, which rules most out.
	farthest := 180 * math.Sqrt(reach)
	lonScale := math.Sqrt(s.centre.cosLat * cosDegrees(max(-box.South, box.North)))

	var across [side]float64
	var columns uint16
	for x := range across {
		if gap := lonGap(s.centre.Lon, box.West+(float64(x)+0.5)*width) - width/2; gap*lonScale <= farthest {
			across[x] = s.centre.cosLat * gapHaversine(gap)
			columns |= 1 << x
		}
	}
	for y := range uint32(side) {
		middle := box.South + (float64(y)+0.5)*height
		gap, open := math.Abs(s.centre.Lat-middle)-height/2, columns&^done[y]&n.rows[y].filled
		if gap > farthest || open == 0 {
			continue
		}
		along, narrowest := gapHaversine(gap), cosDegrees(math.Abs(middle)+height/2)
		for ; open != 0; open &= open - 1 {
			x := uint32(bits.TrailingZeros16(open)) % side
			if bound := along + narrowest*across[x]; bound <= reach {
				dst = append(dst, candidate{bound, y*side + x})
			}
		}
	}
	return dst
}

// gapHaversine bounds from below the haversine of a gap in degrees, which is
// negative where there is none.
func gapHaversine(gap float64) float64 {
	const rounding = 1e-12
	gap -= rounding
	sine := sin((gap + math.Abs(gap)) * (radians / 4))
	return sine * sine
}

// takeNearest removes the nearest candidate, and all that are beyond reach.
func takeNearest(candidates []candidate, reach float64) (nearest candidate, rest []candidate) {
	nearest, rest = candidates[0], candidates[:0]
	for _, c := range candidates[1:] {
		if c.bound < nearest.bound {
			nearest, c = c, nearest
		}
		if c.bound <= reach {
			rest = append(rest, c)
		}
	}
	return nearest, rest
}
