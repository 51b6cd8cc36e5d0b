package geohash

import (
	"cmp"
	"fmt"
	"math"
)

// A Box is the points between two latitudes and two longitudes, its edges
// included. If West is above East, it crosses the antimeridian.
type Box struct {
	South, West, North, East float64
}

// Validate returns an error unless the corners are on the map and in order.
func (b Box) Validate() error {
	if err := cmp.Or(Point{b.South, b.West}.Validate(), Point{b.North, b.East}.Validate()); err != nil {
		return err
	}
	if b.South > b.North {
		return fmt.Errorf("the south of the box, %v, is above its north, %v", b.South, b.North)
	}
	return nil
}

// Contains reports whether p is in the box. Longitudes 180 and -180 are one line,
// and a pole has every longitude.
func (b Box) Contains(p Point) bool {
	return b.South <= p.Lat && p.Lat <= b.North &&
		(b.spans(p.Lon) || math.Abs(p.Lon) == 180 && b.spans(-p.Lon) || math.Abs(p.Lat) == 90)
}

func (b Box) spans(lon float64) bool {
	if b.West > b.East {
		return b.West <= lon || lon <= b.East
	}
	return b.West <= lon && lon <= b.East
}

// A rect is a block of the finest grid, its ends included.
type rect struct {
	x0, x1, y0, y1 uint32
}

// maxRects is the two sides of the antimeridian and the two poles.
const maxRects = 4

// appendRects appends blocks that hold every point of the box. They may overlap.
func (b Box) appendRects(rects []rect) []rect {
	const last = math.MaxUint32
	r := rect{column(b.West), column(b.East), row(b.South), row(b.North)}
	switch {
	case b.West == -180 && b.East == 180:
		return append(rects, r)
	case b.West > b.East:
		rects = append(rects, rect{r.x0, last, r.y0, r.y1}, rect{0, r.x1, r.y0, r.y1})
	case b.East == 180:
		rects = append(rects, r, rect{0, 0, r.y0, r.y1})
	case b.West == -180:
		rects = append(rects, r, rect{last, last, r.y0, r.y1})
	default:
		rects = append(rects, r)
	}
	if b.North == 90 {
		rects = append(rects, rect{0, last, last, last})
	}
	if b.South == -90 {
		rects = append(rects, rect{0, last, 0, 0})
	}
	return rects
}

func (r rect) holds(other rect) bool {
	return r.x0 <= other.x0 && other.x1 <= r.x1 && r.y0 <= other.y0 && other.y1 <= r.y1
}

func (r rect) meets(other rect) bool {
	return r.x0 <= other.x1 && other.x0 <= r.x1 && r.y0 <= other.y1 && other.y0 <= r.y1
}
