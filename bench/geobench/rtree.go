package geobench

import (
	"math"

	"github.com/tidwall/rtree"

	"github.com/hashloom/hashloom/geohash"
)

// A rival is an R-tree with the fastest exact filter that we know for it: each
// point carries its unit vector, so a miss costs no trigonometry, and a hit's
// arcsine is a short series.
type rival struct {
	rtree.RTreeG[rivalPoint]
}

type rivalPoint struct {
	x, y, z float64
	index   int32
}

func unitVector(p geohash.Point, index int) rivalPoint {
	sinLat, cosLat := math.Sincos(p.Lat * math.Pi / 180)
	sinLon, cosLon := math.Sincos(p.Lon * math.Pi / 180)
	return rivalPoint{cosLat * cosLon, cosLat * sinLon, sinLat, int32(index)}
}

func newRival(points []geohash.Point) *rival {
	r := new(rival)
	for i, p := range points {
		at := [2]float64{p.Lon, p.Lat}
		r.Insert(at, at, unitVector(p, i))
	}
	return r
}

func (r *rival) within(hits []geohash.Hit, centre geohash.Point, metres float64) []geohash.Hit {
	c, sine := unitVector(centre, 0), math.Sin(metres/geohash.EarthRadius/2)
	filter := func(_, _ [2]float64, p rivalPoint) bool {
		dx, dy, dz := p.x-c.x, p.y-c.y, p.z-c.z
		if h := (dx*dx + dy*dy + dz*dz) / 4; h <= sine*sine {
			hits = append(hits, geohash.Hit{Index: int(p.index), Metres: 2 * geohash.EarthRadius * math.Sqrt(h) * (1 + h*(1.0/6+h*3/40))})
		}
		return true
	}
	box := geohash.Circle{Centre: centre, Metres: metres}.Box()
	if box.West > box.East {
		r.Search([2]float64{box.West, box.South}, [2]float64{180, box.North}, filter)
		box.West = -180
	}
	r.Search([2]float64{box.West, box.South}, [2]float64{box.East, box.North}, filter)
	return hits
}

// nearest is the stock search, which is on a flat map and so often wrong.
func (r *rival) nearest(centre geohash.Point, k int) {
	at := [2]float64{centre.Lon, centre.Lat}
	r.Nearby(rtree.BoxDist[float64, rivalPoint](at, at, nil), func(_, _ [2]float64, _ rivalPoint, _ float64) bool {
		k--
		return k > 0
	})
}
