package geo

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/golang/geo/r1"
	"github.com/golang/geo/s1"
	"github.com/golang/geo/s2"

	"github.com/hashloom/hashloom/geohash"
)

const maxS2Level = s2.MaxLevel

// s2Cells are named by their tokens.
type s2Cells struct {
	level int
	fixed bool // or else the level is the one that suits the job
}

func parseToken(token string) (s2.CellID, error) {
	id := s2.CellIDFromToken(token)
	if !id.IsValid() {
		return s2.CellIDFromFace(0), fmt.Errorf("%.40q is not the token of an S2 cell", token)
	}
	return id, nil
}

func pointOf(ll s2.LatLng) geohash.Point {
	return geohash.Point{Lat: ll.Lat.Degrees(), Lon: ll.Lng.Degrees()}
}

func (g s2Cells) encode(dst []byte, p geohash.Point) ([]byte, error) {
	id := s2.CellIDFromLatLng(s2.LatLngFromDegrees(p.Lat, p.Lon))
	if g.fixed {
		id = id.Parent(g.level)
	}
	return append(dst, id.ToToken()...), nil
}

func (s2Cells) decode(token string) (geohash.Point, error) {
	id, err := parseToken(token)
	return pointOf(id.LatLng()), err
}

func (s2Cells) box(token string) (geohash.Box, error) {
	id, err := parseToken(token)
	bound := s2.CellFromCellID(id).RectBound()
	low, high := pointOf(bound.Lo()), pointOf(bound.Hi())
	return geohash.Box{South: low.Lat, West: low.Lon, North: high.Lat, East: high.Lon}, err
}

// neighbors have no directions: S2's grid does not follow the compass.
func (s2Cells) neighbors(token string) (neighbors []neighbor, err error) {
	id, err := parseToken(token)
	for _, beside := range slices.Compact(slices.Sorted(slices.Values(id.AllNeighbors(id.Level())))) {
		neighbors = append(neighbors, neighbor{name: beside.ToToken()})
	}
	return neighbors, err
}

func s2Region(region geohash.Region) (covered s2.Region, perimeter float64) {
	if circle, ok := region.(geohash.Circle); ok {
		angle := min(circle.Metres/geohash.EarthRadius, math.Pi)
		centre := s2.PointFromLatLng(s2.LatLngFromDegrees(circle.Centre.Lat, circle.Centre.Lon))
		return s2.CapFromCenterAngle(centre, s1.Angle(angle)), 2 * math.Pi * math.Sin(angle)
	}
	box := region.(geohash.Box)
	low, high := s2.LatLngFromDegrees(box.South, box.West), s2.LatLngFromDegrees(box.North, box.East)
	rect := s2.Rect{Lat: r1.Interval{Lo: low.Lat.Radians(), Hi: high.Lat.Radians()}, Lng: s1.IntervalFromEndpoints(low.Lng.Radians(), high.Lng.Radians())}
	return rect, 2 * (rect.Lat.Length() + rect.Lng.Length())
}

func (g s2Cells) cover(region geohash.Region, limit int) (c cover, err error) {
	covered, perimeter := s2Region(region)
	coverer := s2.RegionCoverer{MaxLevel: s2.MaxLevel, MaxCells: cmp.Or(limit, geohash.DefaultCoverRanges)}
	if g.fixed {
		if perimeter/s2.MinWidthMetric.Value(g.level) > geohash.MaxCoverRanges {
			return nil, fmt.Errorf("the cover would pass the limit of %d ranges; lower the precision", geohash.MaxCoverRanges)
		}
		coverer.MaxLevel, coverer.MaxCells = g.level, math.MaxInt32
	}
	blocks := coverer.Covering(covered)
	for len(blocks) > 0 {
		n := 1
		for n < len(blocks) && blocks[n-1].RangeMax().Next() == blocks[n].RangeMin() {
			n++
		}
		c, blocks = append(c, g.run(blocks[:n])), blocks[n:]
	}
	return c, nil
}

// run has ends of the finest level, which bound the IDs of all that is inside.
func (g s2Cells) run(blocks []s2.CellID) run {
	first, last := blocks[0].RangeMin(), blocks[len(blocks)-1].RangeMax()
	r := run{first.ToToken(), last.ToToken(), mapped(slices.Values(blocks), s2.CellID.ToToken), mapped(slices.Values(blocks), s2Outline)}
	if g.fixed {
		r.cells = func(yield func(string) bool) {
			for id := first.Parent(g.level); id <= last && yield(id.ToToken()); {
				id = id.Next()
			}
		}
	}
	return r
}

// s2Outline follows the curve of a large cell's edges. On a flat map, an outline
// that meets a pole runs along the top or the bottom.
func s2Outline(id s2.CellID) (ring outline) {
	cell, steps := s2.CellFromCellID(id), max(1, 16>>id.Level())
	if id.Level() == 0 && id.Face()%3 == 2 { // it has a pole in its middle
		box, _ := s2Cells{}.box(id.ToToken())
		return outlineOf(box)
	}
	centre := pointOf(id.LatLng())
	var edge []geohash.Point
	for i := range 4 * steps {
		p := pointOf(s2.LatLngFromPoint(s2.Interpolate(float64(i%steps)/float64(steps), cell.Vertex(i/steps), cell.Vertex((i/steps+1)%4))))
		p.Lon = centre.Lon + math.Remainder(p.Lon-centre.Lon, 360)
		edge = append(edge, p)
	}
	for i, p := range edge {
		if math.Abs(p.Lat) == 90 {
			ring = append(ring, [2]float64{edge[(i+len(edge)-1)%len(edge)].Lon, p.Lat})
			p.Lon = edge[(i+1)%len(edge)].Lon
		}
		ring = append(ring, [2]float64{p.Lon, p.Lat})
	}
	return append(ring, ring[0])
}
