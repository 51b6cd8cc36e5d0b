package growthbench

import (
	"bytes"
	"hash/maphash"

	"github.com/hashloom/hashloom/bench/harness"
	"github.com/hashloom/hashloom/filter"
	"github.com/hashloom/hashloom/geohash"
	"github.com/hashloom/hashloom/hashtable"
	"github.com/hashloom/hashloom/internal/view"
)

func filters(t *timer, n int) {
	keys, found, config := list(n, key), make([]bool, n), filter.Config{Capacity: uint64(n), Rate: 0.001}
	queries := func(kind string, f filter.Filter) {
		t.over(kind+".Has", n, func(i int) { f.Has(keys[i]) })
		t.whole(kind+".HasBatch", func() { f.HasBatch(keys, found) })
	}
	var bloom *filter.Bloom
	var saved bytes.Buffer
	t.whole("BloomSize", func() { harness.Must(filter.BloomSize(config)) })
	t.whole("NewBloom", func() { bloom = harness.Must(filter.NewBloom(config)) })
	t.each("Bloom.Add", n, func(i int) { bloom.Add(keys[i]) })
	t.whole("Bloom.AddBatch", func() { bloom.AddBatch(keys) })
	queries("Bloom", bloom)
	t.whole("Bloom.Union, Estimate", func() { harness.Check(bloom.Union(bloom)) })
	harness.Must(bloom.WriteTo(&saved))
	t.whole("Bloom.WriteTo", func() { saved.Reset(); harness.Must(bloom.WriteTo(&saved)) })
	t.whole("Decode", func() { harness.Must(filter.Decode(saved.Bytes())) })

	concurrent := harness.Must(filter.NewConcurrent(config))
	t.each("Concurrent.Add", n, func(i int) { concurrent.Add(keys[i]) })
	t.whole("NewConcurrent, AddBatch", func() { harness.Must(filter.NewConcurrent(config)).AddBatch(keys) })
	queries("Concurrent", concurrent)

	scalable := harness.Must(filter.NewScalable(filter.Config{Rate: config.Rate}))
	t.each("Scalable.Add", n, func(i int) { harness.Must(scalable.Add(keys[i])) })
	t.whole("NewScalable, AddBatch", func() {
		harness.Check(harness.Must(filter.NewScalable(filter.Config{Rate: config.Rate})).AddBatch(keys))
	})
	queries("Scalable", scalable)

	var fuse *filter.Fuse
	t.whole("NewFuse", func() { fuse = harness.Must(filter.NewFuse(ctx, keys, config)) })
	queries("Fuse", fuse)
}

func hashtables(t *timer, n int) {
	keys, values, found := list(n, key), make([]int, n), make([]bool, n)
	m := hashtable.NewMap[string, int](0)
	t.each("Map.Put", n, func(i int) { m.Put(keys[i], i) })
	t.over("Map.Get", n, func(i int) { m.Get(keys[i]) })
	t.whole("Map.GetBatch", func() { m.GetBatch(keys, values, found) })
	t.whole("Map.All", func() { drain2(m.All()) })
	t.each("Map.Delete", n, func(i int) { m.Delete(keys[i]) })

	byBytes := hashtable.NewFuncMap[[]byte, int](0, maphash.Bytes, bytes.Equal)
	t.each("FuncMap.Put", n, func(i int) { byBytes.Put(view.Bytes(keys[i]), i) })
	t.over("FuncMap.Get", n, func(i int) { byBytes.Get(view.Bytes(keys[i])) })
	t.each("FuncMap.Delete", n, func(i int) { byBytes.Delete(view.Bytes(keys[i])) })

	chained := hashtable.NewChained[string, int](0)
	t.each("Chained.Put", n, func(i int) { chained.Put(keys[i], i) })
	t.over("Chained.Get", n, func(i int) { chained.Get(keys[i]) })
	t.whole("Chained.All", func() { drain2(chained.All()) })
	t.each("Chained.Delete", n, func(i int) { chained.Delete(keys[i]) })

	pool := hashtable.NewPool[string]()
	t.each("Pool.Insert", n, func(i int) { pool.Insert(keys[i]) })
	t.whole("Pool.Random", func() { pool.Random() })
	t.each("Pool.Delete", n, func(i int) { pool.Delete(keys[i]) })

	seen := hashtable.NewSeen()
	t.each("Seen.Add", n, func(i int) { seen.Add(keys[i]) })
	t.whole("NewSeen, AddBatch", func() { hashtable.NewSeen().AddBatch(keys, found) })
}

func places(t *timer, n int) {
	points, random := list(n, point), seeded(n)
	queries := list(n, func(int) geohash.Point { return points[random.IntN(n)] })
	circle := func(i int) geohash.Circle { return geohash.Circle{Centre: queries[i], Metres: 1000} }
	hashes := make([]string, n)
	t.each("Encode", n, func(i int) { hashes[i] = harness.Must(geohash.Encode(points[i].Lat, points[i].Lon, 9)) })
	t.over("Decode", n, func(i int) { harness.Must(geohash.Decode(hashes[i])) })
	t.over("Neighbors", n, func(i int) { harness.Must(geohash.Neighbors(hashes[i])) })
	t.over("RedisScore", n, func(i int) { harness.Must(geohash.RedisScore(points[i].Lat, points[i].Lon)) })
	t.over("Distance", n, func(i int) { geohash.Distance(points[i], queries[i]) })
	t.over("Cover, 1 km", n, func(i int) { harness.Must(geohash.Cover(circle(i), geohash.CoverConfig{})) })

	var index *geohash.Index
	var hits []geohash.Hit
	var numbers []int
	t.whole("NewIndex", func() { index = harness.Must(geohash.NewIndex(points)) })
	t.over("Index.Within, 1 km", n, func(i int) { hits = index.Within(hits[:0], queries[i], 1000) })
	t.over("Index.InBox, 2 km", n, func(i int) { numbers = index.InBox(numbers[:0], circle(i).Box()) })
	t.over("Index.Nearest, 10", n, func(i int) { hits = index.Nearest(hits[:0], queries[i], 10) })
	t.whole("Index.Nearest, all", func() { hits = index.Nearest(hits[:0], queries[0], n) })
	t.each("Index.Add", n, func(i int) { harness.Must(index.Add(queries[i])) })
	t.each("Index.Remove", n, func(i int) { index.Remove(i) })
}
