package geohash

import "math"

// An outline tells how cells lie to a region.
type outline struct {
	rects [maxRects]rect // hold the region
	count int

	// A cover asks about the same cells at each precision that it tries.
	circle Circle
	known  map[Cell]relation // nil for a box
}

const maxKnown = 4096 // beyond the cache, looking up costs more than working out

type relation uint8

const (
	apart relation = iota
	astride
	inside
)

func (b Box) outline() (o outline) {
	o.count = len(b.appendRects(o.rects[:0]))
	return o
}

func (c Circle) outline() outline {
	o := c.Box().outline()
	o.circle, o.known = c, make(map[Cell]relation, 128)
	return o
}

// widened takes the rects as all the cells of so many bits that they touch.
func (o outline) widened(bits int) outline {
	for i, r := range o.rects[:o.count] {
		low, high := Cell{r.x0, r.y0, MaxBits}.Parent(bits).rect(), Cell{r.x1, r.y1, MaxBits}.Parent(bits).rect()
		o.rects[i] = rect{low.x0, high.x1, low.y0, high.y1}
	}
	return o
}

// finestWithin returns a precision at which the region touches at most so many cells, or 1.
func (o *outline) finestWithin(cells int) int {
	for bits := 2; bits <= MaxChars*CharBits; bits++ {
		columnShift, rowShift, touched := 32-(bits+1)/2, 32-bits/2, 0
		for _, r := range o.rects[:o.count] {
			touched += int(r.x1>>columnShift-r.x0>>columnShift+1) * int(r.y1>>rowShift-r.y0>>rowShift+1)
		}
		if touched > cells {
			return bits - 1
		}
	}
	return MaxChars * CharBits
}

func (o *outline) relate(cell Cell) relation {
	result, block := apart, cell.rect()
	for _, r := range o.rects[:o.count] {
		if r.holds(block) {
			result = inside
		} else if r.meets(block) {
			result = max(result, astride)
		}
	}
	if result == apart || o.known == nil {
		return result
	}
	result, found := o.known[cell]
	if !found {
		if result = o.circle.relate(cell.Box()); len(o.known) < maxKnown {
			o.known[cell] = result
		}
	}
	return result
}

func (c Circle) relate(box Box) relation {
	// The corners settle most cells without the search for a nearest point.
	corners := 0
	for _, corner := range [...]Point{{box.South, box.West}, {box.North, box.East}} {
		if Distance(c.Centre, corner) <= c.Metres {
			corners++
		}
	}
	const antipodeError = 1 // metres; the haversine is flat there
	antipode := Point{-c.Centre.Lat, c.Centre.Lon - math.Copysign(180, c.Centre.Lon)}
	switch {
	case corners == 0 && !box.Contains(c.Centre) && gapTo(box, c.Centre) > c.angle()*EarthRadius:
		return apart
	case corners == 2 && math.Pi*EarthRadius-gapTo(box, antipode) <= c.Metres-antipodeError:
		return inside
	}
	return astride
}

// gapTo returns the metres from p to the nearest point of a cell's box.
func gapTo(box Box, p Point) float64 {
	lon := p.Lon
	if !box.spans(lon) {
		if lon = box.West; lonGap(p.Lon, box.East) < lonGap(p.Lon, box.West) {
			lon = box.East
		}
	}
	// The nearest point of a meridian lies towards the pole, and may be beyond it.
	foot := math.Atan2(math.Sin(p.Lat*radians), cosDegrees(p.Lat)*math.Cos((lon-p.Lon)*radians)) / radians
	along := func(lat float64) float64 { return Distance(p, Point{max(box.South, min(lat, box.North)), lon}) }
	if math.Abs(foot) < 90 {
		return along(foot)
	}
	return min(along(box.South), along(box.North))
}
