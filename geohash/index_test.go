package geohash_test

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/hashloom/hashloom/geohash"
	"github.com/hashloom/hashloom/internal/testenv"
)

var anyRadius = rapid.Custom(func(t *rapid.T) float64 {
	scale := rapid.SampledFrom([]float64{1e5, 1e4, 1e6, 1e7, 100, 1, 0, 2e7, 5e7}).Draw(t, "scale")
	return scale * float64(rapid.IntRange(1, 20).Draw(t, "tenths")) / 10
})

// around returns a point near p, at any distance from millimetres to half the Earth.
func around(random *rand.Rand, p geohash.Point) geohash.Point {
	spread := []float64{0, 1e-8, 1e-5, 1e-3, 0.1, 0.1, 2, 60}[random.IntN(8)]
	return geohash.Point{
		Lat: max(-90, min(90, p.Lat+spread*random.NormFloat64())),
		Lon: math.Remainder(p.Lon+spread*random.NormFloat64()*[]float64{1, 1, 100}[random.IntN(3)], 360),
	}
}

func TestDistanceAgainstVectors(t *testing.T) {
	vector := func(p geohash.Point) (x, y, z float64) {
		lat, lon := p.Lat*math.Pi/180, p.Lon*math.Pi/180
		return math.Cos(lat) * math.Cos(lon), math.Cos(lat) * math.Sin(lon), math.Sin(lat)
	}
	random := rand.New(rand.NewPCG(1, 1))
	testenv.Check(t, func(t *rapid.T) {
		a := anyPoint.Draw(t, "a")
		for _, b := range []geohash.Point{anyPoint.Draw(t, "b"), around(random, a), around(random, a), around(random, a)} {
			ax, ay, az := vector(a)
			bx, by, bz := vector(b)
			want := 2 * geohash.EarthRadius * math.Atan2(math.Hypot(math.Hypot(ax-bx, ay-by), az-bz), math.Hypot(math.Hypot(ax+bx, ay+by), az+bz))
			tolerance := 1e-6
			if want > 1.99e7 {
				tolerance = 0.5 // the haversine is flat at the antipode
			}
			if got := geohash.Distance(a, b); math.Abs(got-want) > tolerance {
				t.Fatalf("from %v to %v is %v, want %v", a, b, got, want)
			}
		}
	})
}

// checkSearches compares each kind of search with a visit to every point.
func checkSearches(t *rapid.T, ix *geohash.Index, points map[int]geohash.Point, centre geohash.Point) {
	all := make([]geohash.Hit, 0, len(points))
	for number, p := range points {
		all = append(all, geohash.Hit{Index: number, Metres: geohash.Distance(centre, p)})
	}
	geohash.SortHits(all)
	testenv.Equal(t, "Len", ix.Len(), len(all))

	radii := []float64{anyRadius.Draw(t, "radius")}
	if len(all) > 0 {
		radii = append(radii, all[rapid.IntRange(0, len(all)-1).Draw(t, "on the edge")].Metres)
	}
	for _, radius := range radii {
		got := ix.Within([]geohash.Hit{}, centre, radius)
		geohash.SortHits(got)
		testenv.Equal(t, "Within", got, slices.DeleteFunc(slices.Clone(all), func(h geohash.Hit) bool { return h.Metres > radius }))
	}

	k := rapid.SampledFrom([]int{1, 10, 200, 0, 1 << 30}).Draw(t, "k")
	got := ix.Nearest([]geohash.Hit{{}}, centre, k)[1:]
	testenv.Equal(t, "Nearest", len(got), min(k, len(all)))
	for i, hit := range got {
		testenv.Equal(t, "metres", []float64{hit.Metres, geohash.Distance(centre, points[hit.Index])}, []float64{all[i].Metres, all[i].Metres})
		testenv.Equal(t, "repeated", i > 0 && hit == got[i-1], false)
	}

	corner := anyPoint.Draw(t, "corner")
	box := geohash.Box{South: min(centre.Lat, corner.Lat), West: centre.Lon, North: max(centre.Lat, corner.Lat), East: corner.Lon}
	inBox := maps.Clone(points)
	maps.DeleteFunc(inBox, func(_ int, p geohash.Point) bool { return !box.Contains(p) })
	testenv.Equal(t, "InBox", slices.Sorted(slices.Values(ix.InBox(nil, box))), slices.Sorted(maps.Keys(inBox)))
}

func TestIndexAgainstBruteForce(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		towns := rapid.SliceOfN(anyPoint, 1, 3).Draw(t, "towns")
		somewhere := func() geohash.Point { return around(random, towns[random.IntN(len(towns))]) }
		list := make([]geohash.Point, rapid.SampledFrom([]int{2500, 300, 5, 0}).Draw(t, "points"))
		for i := range list {
			list[i] = somewhere()
		}
		ix, points := testenv.Must(geohash.NewIndex(list)), maps.Collect(slices.All(list))
		for range 3 {
			checkSearches(t, ix, points, towns[0])
			checkSearches(t, ix, points, somewhere())
			checkSearches(t, ix, points, anyPoint.Draw(t, "centre"))
			for range rapid.SampledFrom([]int{700, 50}).Draw(t, "changes") {
				number := random.IntN(len(points)+2) - 1
				if _, present := points[number]; random.IntN(2) == 0 {
					testenv.Equal(t, "Remove", ix.Remove(number), present)
					delete(points, number)
					continue
				}
				p := somewhere()
				number = testenv.Must(ix.Add(p))
				_, taken := points[number]
				testenv.Equal(t, "the number is in use", taken, false)
				points[number] = p
			}
		}
	})
}

// Each of these has been missed by another index.
func TestSearchesAtTheEdges(t *testing.T) {
	type points = []geohash.Point
	for _, c := range []struct {
		centre geohash.Point
		radius float64
		points points
		metres []float64
	}{
		{geohash.Point{Lat: 19, Lon: 73}, 5e7, points{{38, -78}}, []float64{13e6}},
		{geohash.Point{Lat: 85, Lon: -4.952}, 156_544, points{{85.0511, 11.25}}, []float64{155_850}},
		{geohash.Point{Lon: 179.999}, 1e4, points{{0, 180}, {0, -180}}, []float64{111, 111}},
		{geohash.Point{Lat: 85.05}, 1e4, points{{85.05112878, 0}}, []float64{126}},
		{geohash.Point{Lat: 80}, 2e5, points{{80, 2}, {81, 0}}, []float64{38_600, 111_200}},
	} {
		// Enough points at the other pole to make a tree of it.
		ix := testenv.Must(geohash.NewIndex(append(c.points, slices.Repeat(points{{-90, 0}}, 200)...)))
		within := slices.DeleteFunc(ix.Within(nil, c.centre, c.radius), func(h geohash.Hit) bool { return h.Index >= len(c.points) })
		geohash.SortHits(within)
		testenv.Equal(t, "hits", len(within), len(c.metres))
		for i, hit := range within {
			testenv.Equal(t, "the expected point and distance", hit.Index == i && math.Abs(hit.Metres/c.metres[i]-1) < 0.01, true)
		}
		if c.radius < 1e6 {
			testenv.Equal(t, "Nearest", ix.Nearest(nil, c.centre, len(within)), within)
		}
	}
	testenv.Equal(t, "a box on the antimeridian", geohash.Box{West: 170, East: 180}.Contains(geohash.Point{Lon: -180}), true)
}

func TestNumbersAreUsedAgain(t *testing.T) {
	var ix geohash.Index
	numbers := make([]int, 500)
	for i := range 20_000 {
		if i >= len(numbers) {
			ix.Remove(numbers[i%len(numbers)])
		}
		numbers[i%len(numbers)] = testenv.Must(ix.Add(geohash.Point{Lat: float64(i % 90)}))
	}
	testenv.Equal(t, "numbers stay low", slices.Max(numbers) < 2*len(numbers), true)
	hits, found := make([]geohash.Hit, 0, 500), make([]int, 0, 500)
	testenv.NoAllocs(t, "searching", func() {
		ix.Within(hits, geohash.Point{Lon: 180}, 2e7)
		ix.Nearest(hits, geohash.Point{}, 10)
		ix.InBox(found, geohash.Box{North: 90})
	})
}

func TestCoverHoldsItsRegionAndLittleElse(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		circle := geohash.Circle{Centre: anyPoint.Draw(t, "centre"), Metres: anyRadius.Draw(t, "radius")}
		region, holds := geohash.Region(circle), func(p geohash.Point) bool { return geohash.Distance(circle.Centre, p) <= circle.Metres }
		isBox := rapid.Bool().Draw(t, "box")
		if isBox {
			region, holds = circle.Box(), circle.Box().Contains
		}
		most := rapid.SampledFrom([]int{16, 1, 60}).Draw(t, "ranges")
		ranges := testenv.Must(geohash.Cover(region, geohash.CoverConfig{MaxRanges: most}))
		testenv.Equal(t, "few enough", len(ranges) <= most, true)
		testenv.Equal(t, "at that precision", testenv.Must(geohash.Cover(region, geohash.CoverConfig{Bits: ranges[0].Bits})), ranges)

		for i, r := range ranges {
			testenv.Equal(t, "in order and merged", i == 0 || ranges[i-1].Last+1 < r.First, true)
			next := r.First
			for block := range r.Blocks() {
				first, last := block.Keys()
				testenv.Equal(t, "start of a block", first, next)
				next = last + 1
			}
			testenv.Equal(t, "end of the blocks", next-1, r.Last)
			box := testenv.Must(geohash.FromInt(r.First>>(64-r.Bits), r.Bits)).Box()
			across := (box.North - box.South + box.East - box.West) * math.Pi / 180 * geohash.EarthRadius
			testenv.Equal(t, "near the circle", isBox || geohash.Distance(circle.Centre, geohash.Point{Lat: box.South, Lon: box.West}) <= circle.Metres+across, true)
		}
		for range 300 {
			p := around(random, circle.Centre)
			key, text := testenv.Must(geohash.EncodeInt(p.Lat, p.Lon)), testenv.Must(geohash.Encode(p.Lat, p.Lon, 12))
			byKey := slices.ContainsFunc(ranges, func(r geohash.Range) bool { return r.First <= key && key <= r.Last })
			byText := slices.ContainsFunc(ranges, func(r geohash.Range) bool {
				first, last := r.Text()
				return first <= text && text <= last+"~"
			})
			if byKey != byText || holds(p) && !byKey {
				t.Fatalf("%v: in the region %v, in the keys %v, in the text %v", p, holds(p), byKey, byText)
			}
		}
	})
}
