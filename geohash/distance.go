package geohash

import "math"

// EarthRadius is the radius of the sphere, in metres. It is the one that Redis uses.
const EarthRadius = 6372797.560856

const (
	radians = math.Pi / 180
	// Searches widen their bounds by this much, so that rounding loses no point.
	slack = 1 + 1e-9
)

// Distance returns the metres between two points along a great circle.
func Distance(a, b Point) float64 {
	from, to := siteOf(a), siteOf(b)
	return metresOf(from.haversine(&to))
}

// A site is a point with the one costly term of its distances worked out.
type site struct {
	Point
	cosLat float64
}

func siteOf(p Point) site { return site{p, cosDegrees(p.Lat)} }

// haversine returns sin²(angle / 2), which rises with the distance.
func (s *site) haversine(other *site) float64 {
	dLat, dLon, small := s.halfGaps(other)
	if small {
		return s.combine(other, sinSmall(dLat), sinSmall(dLon))
	}
	return s.combine(other, sin(dLat), sin(lonGap(s.Lon, other.Lon)*(radians/2)))
}

func (s *site) halfGaps(other *site) (dLat, dLon float64, small bool) {
	dLat, dLon = (s.Lat-other.Lat)*(radians/2), (s.Lon-other.Lon)*(radians/2)
	return dLat, dLon, dLat*dLat+dLon*dLon < smallAngle*smallAngle*0.99
}

// combine rounds each product, so that no copy of it is fused in another way.
func (s *site) combine(other *site, sinLat, sinLon float64) float64 {
	return float64(sinLat*sinLat) + float64(s.cosLat*other.cosLat*sinLon*sinLon)
}

// lonGap returns the degrees between two longitudes, the short way round.
func lonGap(a, b float64) float64 {
	gap := math.Abs(a - b)
	if gap > 180 {
		return (180 - math.Abs(a)) + (180 - math.Abs(b))
	}
	return gap
}

func metresOf(haversine float64) float64 {
	if haversine < smallAngle*smallAngle {
		return metresOfSmall(haversine)
	}
	return 2 * EarthRadius * math.Asin(math.Sqrt(min(haversine, 1)))
}

func metresOfSmall(h float64) float64 {
	return 2 * EarthRadius * math.Sqrt(h) * (1 + h*(1.0/6+h*(3.0/40+h*(15.0/336+h*(105.0/3456)))))
}

// Below smallAngle, a few terms of a series are as exact as a float64.
const smallAngle = 0.03

func sinSmall(x float64) float64 {
	xx := x * x
	return x * (1 - xx*(1.0/6-xx*(1.0/120-xx*(1.0/5040))))
}

// sin is the series for x from -π/2 to π/2, where math.Sin spends most of its time
// on wrong guesses at which eighth of the circle x is in.
func sin(x float64) float64 {
	xx := x * x
	x4 := xx * xx
	even := 1 + x4*(1.0/120+x4*(1.0/362880+x4*(1.0/6227020800+x4*(1.0/355687428096000+x4*(1.0/51090942171709440000)))))
	odd := 1.0/6 + x4*(1.0/5040+x4*(1.0/39916800+x4*(1.0/1307674368000+x4*(1.0/121645100408832000))))
	return x * (even - xx*odd)
}

// cosDegrees is exactly 0 at the poles, so longitude counts for nothing there.
func cosDegrees(lat float64) float64 { return sin((90 - math.Abs(lat)) * radians) }
