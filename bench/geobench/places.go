// Package geobench measures package geohash and hashloom geo.
package geobench

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"

	"github.com/hashloom/hashloom/bench/harness"
	"github.com/hashloom/hashloom/geohash"
)

// Geo runs the rows.
func Geo(s *harness.Suite) {
	towns, source := loadTowns()
	points := scatter(towns, s.Size(1_000_000, 2000), 1)
	codec(s, points)
	searches(s, points, scatter(towns, s.Size(20_000, 10), 2), source)
	nearCommand(s, points)
}

// loadTowns reads the file that HASHLOOM_PLACES names, or else makes towns up.
func loadTowns() (towns []geohash.Point, source string) {
	path := os.Getenv("HASHLOOM_PLACES")
	if path == "" {
		random := rand.New(rand.NewPCG(0, 0))
		for range 300 {
			lat, lon := random.Float64()*110-50, random.Float64()*340-170
			for range 500 {
				towns = append(towns, geohash.Point{Lat: lat + random.NormFloat64(), Lon: lon + random.NormFloat64()})
			}
		}
		return towns, "made-up places"
	}
	var places []struct {
		Lat float64 `json:"lat,string"`
		Lon float64 `json:"lng,string"`
	}
	harness.Check(json.Unmarshal(harness.Must(os.ReadFile(path)), &places))
	for _, place := range places {
		towns = append(towns, geohash.Point(place))
	}
	return towns, "real places"
}

func scatter(towns []geohash.Point, count int, seed uint64) []geohash.Point {
	random, points := rand.New(rand.NewPCG(seed, 0)), make([]geohash.Point, count)
	for i := range points {
		town := towns[random.IntN(len(towns))]
		points[i] = geohash.Point{Lat: town.Lat + 0.02*random.NormFloat64(), Lon: math.Remainder(town.Lon+0.02*random.NormFloat64(), 360)}
	}
	return points
}
