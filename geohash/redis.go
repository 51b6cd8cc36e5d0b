package geohash

import (
	"fmt"
	"math"
)

// Redis maps only the latitudes of a square Mercator map, in 26 bits an axis.
const (
	redisMaxLat = 85.05112878
	redisLines  = 1 << 26
)

// RedisScore returns the score that GEOADD gives a point, which is not a standard
// geohash. Redis refuses latitudes beyond 85.05112878, and so does this. As in
// Redis, that latitude and longitude 180 give scores of more than 52 bits.
func RedisScore(lat, lon float64) (float64, error) {
	if err := (Point{lat, lon}).Validate(); err != nil {
		return 0, err
	}
	if math.Abs(lat) > redisMaxLat {
		return 0, fmt.Errorf("a Redis score takes latitudes from %v to %v, not %v", -redisMaxLat, redisMaxLat, lat)
	}
	line := func(degrees, limit float64) uint32 { return uint32((degrees + limit) / (2 * limit) * redisLines) }
	return float64(interleave(line(lon, 180), line(lat, redisMaxLat))), nil
}

// FromRedisScore returns the point that GEOPOS gives for a score.
func FromRedisScore(score float64) (Point, error) {
	x, y := deinterleave(uint64(score))
	if !(score >= 0 && score < 1<<54) || score != math.Trunc(score) || max(x, y) > redisLines {
		return Point{}, fmt.Errorf("%v is not the score of a point in Redis", score)
	}
	centre := func(line uint32, limit float64) float64 {
		edge := func(line uint32) float64 { return float64(float64(line)/redisLines*(2*limit)) - limit }
		return min((edge(line)+edge(line+1))/2, limit)
	}
	return Point{centre(y, redisMaxLat), centre(x, 180)}, nil
}
