package geobench

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/hashloom/hashloom/geohash"
	"github.com/hashloom/hashloom/internal/testenv"
)

func TestAgainstRedis(t *testing.T) {
	client, ctx, random := redis.NewClient(&redis.Options{Addr: testenv.Redis(t)}), t.Context(), rand.New(rand.NewPCG(1, 1))
	t.Cleanup(func() { testenv.OK(t, client.Close()) })
	points := []geohash.Point{{Lon: 180}, {Lon: -180}, {Lat: 85.05112878}, {Lat: -85.05112878}, {Lat: -1e-20, Lon: -1e-20}}
	edges := len(points)
	for range 2000 {
		points = append(points, geohash.Point{Lat: random.Float64()*160 - 80, Lon: random.Float64()*360 - 180})
	}

	// Redis measures from where it has stored a point, so the index gets those.
	stored := make([]geohash.Point, len(points))
	for i, p := range points {
		name := strconv.Itoa(i)
		testenv.OK(t, client.Do(ctx, "geoadd", "places", p.Lon, p.Lat, name).Err())
		score := testenv.Must(geohash.RedisScore(p.Lat, p.Lon))
		testenv.Equal(t, "score", score, client.ZScore(ctx, "places", name).Val())
		stored[i] = testenv.Must(geohash.FromRedisScore(score))
		position := client.GeoPos(ctx, "places", name).Val()[0]
		testenv.Equal(t, "position", math.Abs(stored[i].Lat-position.Latitude)+math.Abs(stored[i].Lon-position.Longitude) < 1e-12, true)
	}

	index := testenv.Must(geohash.NewIndex(stored))
	for _, centre := range points[edges:][:300] {
		metres := 1e5 + random.Float64()*9e5
		// Redis can miss points on the edge of its map.
		hits := slices.DeleteFunc(index.Within(nil, centre, metres), func(h geohash.Hit) bool { return h.Index < edges })
		geohash.SortHits(hits)
		query := redis.GeoSearchQuery{Longitude: centre.Lon, Latitude: centre.Lat, Radius: metres, RadiusUnit: "m", Sort: "ASC"}
		found := testenv.Must(client.GeoSearchLocation(ctx, "places", &redis.GeoSearchLocationQuery{GeoSearchQuery: query, WithDist: true}).Result())
		found = slices.DeleteFunc(found, func(l redis.GeoLocation) bool { return testenv.Must(strconv.Atoi(l.Name)) < edges })
		testenv.Equal(t, "hits", len(hits), len(found))
		for i, hit := range hits {
			testenv.Equal(t, "the same point at the same distance", strconv.Itoa(hit.Index) == found[i].Name && math.Abs(hit.Metres-found[i].Dist) < 1e-3, true)
		}
	}
}
