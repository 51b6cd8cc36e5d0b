package geohash

import (
	"cmp"
	"slices"
)

// A Hit is a point that a search found.
type Hit struct {
	Index  int // the point's number
	Metres float64
}

// SortHits puts the nearest first and, of equally near ones, the lower number.
func SortHits(hits []Hit) {
	slices.SortFunc(hits, func(a, b Hit) int {
		if a.Metres != b.Metres {
			return cmp.Compare(a.Metres, b.Metres)
		}
		return a.Index - b.Index
	})
}

// InBox appends to dst the numbers of the points in box, in no particular order. A
// box that fails [Box.Validate] holds none.
func (ix *Index) InBox(dst []int, box Box) []int {
	if !onMap(box.South, box.West) || !onMap(box.North, box.East) || box.South > box.North {
		return dst
	}
	ix.search(box, func(run []entry) {
		for i := range run {
			if e := &run[i]; box.Contains(e.Point) && !ix.isGone(e.index) {
				dst = append(dst, int(e.index))
			}
		}
	})
	return dst
}

// Within appends to dst the points at most so many metres from centre, in no
// particular order; see [SortHits]. A circle that fails [Circle.Validate] holds none.
func (ix *Index) Within(dst []Hit, centre Point, metres float64) []Hit {
	if !onMap(centre.Lat, centre.Lon) || !(metres >= 0) {
		return dst
	}
	circle := Circle{centre, metres}
	box := circle.Box()
	s := sieve{centre: siteOf(centre), metres: metres, index: ix}

	// On a flat map, and with a limit widened for that, most misses cost no sine.
	angle := circle.angle()
	widest := angle / 2
	if -180 < box.West && box.West <= box.East && box.East < 180 {
		s.lonScale, widest = s.centre.cosLat, max(widest, (box.East-box.West)*(radians/4))
	}
	reach := angle / radians * widest / sin(widest)
	s.flatLimit = reach * reach * slack

	ix.search(box, func(run []entry) { dst = s.sift(dst, run) })
	return s.measure(dst)
}

// A sieve picks out the points of a circle in two passes, so that the first needs
// no branch and the second has few that fail.
type sieve struct {
	centre              site
	metres              float64
	lonScale, flatLimit float64
	index               *Index

	passed [64]*entry
	count  int
}

func (s *sieve) sift(dst []Hit, run []entry) []Hit {
	for len(run) > 0 {
		if s.count > len(s.passed)/2 {
			dst = s.measure(dst)
		}
		part := run[:min(len(run), len(s.passed)-s.count)]
		count, centre, lonScale, limit := s.count, s.centre.Point, s.lonScale, s.flatLimit
		for i := range part {
			e := &part[i]
			dLat, dLon := e.Lat-centre.Lat, e.Lon-centre.Lon
			s.passed[count&(len(s.passed)-1)] = e
			passes := 0
			if dLat*dLat+lonScale*e.cosLat*dLon*dLon <= limit {
				passes = 1
			}
			count += passes
		}
		s.count, run = count, run[len(part):]
	}
	return dst
}

func (s *sieve) measure(dst []Hit) []Hit {
	for _, e := range s.passed[:s.count] {
		var metres float64
		if dLat, dLon, small := s.centre.halfGaps(&e.site); small { // the same result, with no call
			metres = metresOfSmall(s.centre.combine(&e.site, sinSmall(dLat), sinSmall(dLon)))
		} else {
			metres = metresOf(s.centre.haversine(&e.site))
		}
		if metres <= s.metres && !s.index.isGone(e.index) {
			dst = append(dst, Hit{int(e.index), metres})
		}
	}
	s.count = 0
	return dst
}
