package filterbench

import (
	"context"
	"runtime"
	"slices"

	"github.com/FastFilter/xorfilter"
	"github.com/zeebo/xxh3"

	"github.com/hashloom/hashloom/bench/harness"
	"github.com/hashloom/hashloom/filter"
)

// cost charges work for no earlier garbage.
func cost(work func()) (ns, bytes float64) {
	runtime.GC()
	return harness.Cost(work)
}

func fuses(s *harness.Suite) {
	const peer = "FastFilter/xorfilter"
	const build, oneCore, memory = "fuse build, 50M keys", "fuse build on one core, 50M keys", "fuse build memory, 50M keys"
	const batchQuery, singleQuery = "fuse batch query, 50M keys", "fuse single query, 50M keys"
	if !slices.ContainsFunc([]string{build, oneCore, memory, batchQuery, singleQuery}, s.Wants) {
		return
	}
	n := s.Size(50_000_000, 3000)
	keys := urls(0, n)
	var ours *filter.Fuse
	var theirs *xorfilter.BinaryFuse8
	buildOurs := func() {
		ours = harness.Must(filter.NewFuse(context.Background(), keys, filter.Config{Rate: 1.0 / 256}))
	}
	ourTime, ourBytes := cost(buildOurs)
	theirTime, theirBytes := cost(func() {
		hashes := make([]uint64, n)
		for i, key := range keys {
			hashes[i] = xxh3.HashString(key)
		}
		theirs = harness.Must(xorfilter.PopulateBinaryFuse8(hashes))
	})
	s.Compare(build, harness.Nanoseconds, ourTime, peer, theirTime, 2)
	cores := runtime.GOMAXPROCS(1)
	ourTime, _ = cost(buildOurs)
	runtime.GOMAXPROCS(cores)
	s.Compare(oneCore, harness.Nanoseconds, ourTime, peer, theirTime, 0)
	s.Compare(memory, harness.MB, ourBytes, peer, theirBytes, 3)

	keys = queries(n)
	var hashes [batch]uint64
	race := func(row string, target float64, ours, theirs func([]string, []bool)) {
		s.Race(row, func() harness.Loop { return inBatches(keys, ours) },
			harness.Peer{Name: peer, Target: target, Loop: func() harness.Loop { return inBatches(keys, theirs) }})
	}
	race(batchQuery, 3, ours.HasBatch, func(keys []string, found []bool) {
		for i, key := range keys {
			hashes[i] = xxh3.HashString(key)
		}
		for i := range keys {
			found[i] = theirs.Contains(hashes[i])
		}
	})
	race(singleQuery, 0, func(keys []string, found []bool) {
		for i, key := range keys {
			found[i] = ours.Has(key)
		}
	}, func(keys []string, found []bool) {
		for i, key := range keys {
			found[i] = theirs.Contains(xxh3.HashString(key))
		}
	})
}
