package geobench

import (
	"fmt"
	"math"
	"sync"

	"github.com/hashloom/hashloom/bench/harness"
	"github.com/hashloom/hashloom/geohash"
)

const rtreeName = "tidwall/rtree"

func searches(s *harness.Suite, points, queries []geohash.Point, source string) {
	build := func() *geohash.Index { return harness.Must(geohash.NewIndex(points)) }
	buildRival := func() *rival { return newRival(points) }
	index, tree := sync.OnceValue(build), sync.OnceValue(buildRival)
	var hits []geohash.Hit
	each := func(search func(geohash.Point)) func() harness.Loop {
		return func() harness.Loop {
			search(queries[0]) // builds, outside the laps
			return harness.Over(queries, func(queries []geohash.Point) int {
				for _, q := range queries {
					search(q)
				}
				return len(hits)
			})
		}
	}

	for _, metres := range []float64{1000, 10_000, 50_000} {
		s.Race(fmt.Sprintf("within %g km, 1M %s", metres/1000, source), each(func(q geohash.Point) { hits = index().Within(hits[:0], q, metres) }),
			harness.Peer{Name: rtreeName, Target: 2, Loop: each(func(q geohash.Point) { hits = tree().within(hits[:0], q, metres) })})
	}
	nearest := harness.Peer{Name: rtreeName, Target: 5, Loop: each(func(q geohash.Point) { tree().nearest(q, 10) })}
	s.Race("ten nearest, 1M "+source, each(func(q geohash.Point) { hits = index().Nearest(hits[:0], q, 10) }), nearest)
	antipode := func(q geohash.Point) geohash.Point {
		return geohash.Point{Lat: -q.Lat, Lon: q.Lon - math.Copysign(180, q.Lon)}
	}
	s.Race("ten nearest, mostly from the open sea", each(func(q geohash.Point) { hits = index().Nearest(hits[:0], antipode(q), 10) }),
		harness.Peer{Name: rtreeName, Loop: each(func(q geohash.Point) { tree().nearest(antipode(q), 10) })})

	building := harness.Peer{Name: rtreeName, Target: 4, Loop: func() harness.Loop { return harness.Repeat(func() { buildRival() }) }}
	s.Race("index build", func() harness.Loop { return harness.Repeat(func() { build() }) }, building)
	building.Target = 0
	s.Race("index build by adding one at a time", func() harness.Loop {
		return harness.Repeat(func() {
			var ix geohash.Index
			for _, p := range points {
				harness.Must(ix.Add(p))
			}
		})
	}, building)
	if row := "index memory"; s.Wants(row) {
		s.Compare(row, harness.MB, harness.HeldBytes(build), rtreeName, harness.HeldBytes(buildRival), 3)
	}
}

func nearCommand(s *harness.Suite, points []geohash.Point) {
	const row = "geo near, CSV of 1M rows"
	if !s.Wants(row) {
		return
	}
	csv := []byte("id,lat,lon\n")
	for i, p := range points {
		csv = fmt.Appendf(csv, "%d,%.6f,%.6f\n", i, p.Lat, p.Lon)
	}
	hashloom, file := s.Hashloom(), s.File("points.csv", csv)
	s.Race(row, func() harness.Loop {
		return harness.Process(hashloom, "geo", "near", "--points", file, "--at", "48.85,2.35", "--count", "10")
	})
	s.Race("geo encode, CSV of 1M rows", func() harness.Loop { return harness.Process(hashloom, "geo", "encode", file) })
}
