package filterbench

import (
	"fmt"
	"slices"
	"strconv"
	"sync"

	classic "github.com/bits-and-blooms/bloom/v3"
	parquet "github.com/parquet-go/parquet-go/bloom"
	"github.com/zeebo/xxh3"

	"github.com/hashloom/hashloom/bench/harness"
	"github.com/hashloom/hashloom/filter"
	"github.com/hashloom/hashloom/internal/view"
)

// parquetBits is what a split-block filter needs for each key at 1%.
const parquetBits = 10.53

// A field is three filters of the same keys at 1%, and keys to put to them.
type field struct {
	ours    *filter.Bloom
	parquet parquet.SplitBlockFilter
	classic *classic.BloomFilter
	keys    []string
	hashes  [batch]uint64
}

func newField(n int) *field {
	f := &field{
		ours:    harness.Must(filter.NewBloom(filter.Config{Capacity: uint64(n)})),
		parquet: make(parquet.SplitBlockFilter, int(float64(n)*parquetBits/256)),
		classic: classic.NewWithEstimates(uint(n), 0.01),
		keys:    queries(n),
	}
	eachURLs(0, n, func(keys []string) {
		f.ours.AddBatch(keys)
		for piece := range slices.Chunk(keys, batch) {
			f.parquet.InsertBulk(f.hashed(piece))
		}
		f.classicAdd(keys)
	})
	return f
}

func (f *field) hashed(keys []string) []uint64 {
	for i, key := range keys {
		f.hashes[i] = xxh3.HashString(key)
	}
	return f.hashes[:len(keys)]
}

func (f *field) oursHas(keys []string) (found int) {
	for _, key := range keys {
		found += view.Bit[int](f.ours.Has(key))
	}
	return found
}

func (f *field) oursAdd(keys []string) int {
	for _, key := range keys {
		f.ours.Add(key)
	}
	return 0
}

func (f *field) parquetHas(keys []string) (found int) {
	for _, key := range keys {
		found += view.Bit[int](f.parquet.Check(xxh3.HashString(key)))
	}
	return found
}

func (f *field) parquetAdd(keys []string) int {
	for _, key := range keys {
		f.parquet.Insert(xxh3.HashString(key))
	}
	return 0
}

func (f *field) parquetHasBatch(keys []string, found []bool) {
	for i, hash := range f.hashed(keys) {
		found[i] = f.parquet.Check(hash)
	}
}

func (f *field) classicHas(keys []string) (found int) {
	for _, key := range keys {
		found += view.Bit[int](f.classic.Test(view.Bytes(key)))
	}
	return found
}

func (f *field) classicAdd(keys []string) int {
	for _, key := range keys {
		f.classic.Add(view.Bytes(key))
	}
	return 0
}

func blooms(s *harness.Suite, size string, n int, large bool) {
	get := sync.OnceValue(func() *field { return newField(n) })
	single := func(body func(*field, []string) int) func() harness.Loop {
		return func() harness.Loop {
			f := get()
			return harness.Over(f.keys, func(keys []string) int { return body(f, keys) })
		}
	}
	batched := func(body func(*field, []string, []bool)) func() harness.Loop {
		return func() harness.Loop {
			f := get()
			return inBatches(f.keys, func(keys []string, found []bool) { body(f, keys, found) })
		}
	}
	race := func(row string, ours, parquet, classic func() harness.Loop, overParquet, overClassic float64) {
		s.Race("Bloom "+row+", "+size, ours,
			harness.Peer{Name: "parquet-go", Target: overParquet, Loop: parquet},
			harness.Peer{Name: "bits-and-blooms", Target: overClassic, Loop: classic})
	}
	ifLarge := view.Bit[float64](large)

	// Queries come first, because the adds make every key a member.
	race("batch query", batched(func(f *field, keys []string, found []bool) { f.ours.HasBatch(keys, found) }),
		batched((*field).parquetHasBatch), single((*field).classicHas), 3*ifLarge, 30*ifLarge)
	race("single query", single((*field).oursHas), single((*field).parquetHas), single((*field).classicHas), 1, 5)
	race("batch add", batched(func(f *field, keys []string, _ []bool) { f.ours.AddBatch(keys) }),
		batched(func(f *field, keys []string, _ []bool) { f.parquet.InsertBulk(f.hashed(keys)) }),
		single((*field).classicAdd), 1.2*ifLarge, 30*ifLarge)
	race("single add", single((*field).oursAdd), single((*field).parquetAdd), single((*field).classicAdd), 0, 0)
	if row := "Bloom bits a key, " + size; s.Wants(row) {
		bits := float64(harness.Must(filter.BloomSize(filter.Config{Capacity: uint64(n)})).Bits) / float64(n)
		s.Compare(row, func(bits float64) string { return strconv.FormatFloat(bits, 'f', 2, 64) }, bits, "parquet-go", parquetBits, ifLarge)
	}
}

// rates fills filters to capacity and puts enough other keys to them for about
// 1,000 mistakes at the lowest rate, which measures it to 3%.
func rates(s *harness.Suite) {
	n := s.Size(10_000_000, 1000)
	for _, rate := range []float64{1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6} {
		row := fmt.Sprintf("measured rate, 10M keys at %s", harness.Percent(rate))
		if !s.Wants(row) {
			continue
		}
		f := harness.Must(filter.NewBloom(filter.Config{Capacity: uint64(n), Rate: rate}))
		eachURLs(0, n, f.AddBatch)
		trials := s.Size(max(n, int(1000/rate)), 1000)
		s.AtMost(row, harness.Percent, float64(countFound(f, n, trials))/float64(trials), 1.1*rate)
		s.AtMost(row+", keys lost", harness.Count, float64(n-countFound(f, 0, n)), 0)
	}
}

func countFound(f filter.Filter, first, count int) (total int) {
	var url []byte
	var hashes [batch]uint64
	var found [batch]bool
	for done := 0; done < count; done += batch {
		n := min(batch, count-done)
		for i := range n {
			url = appendURL(url[:0], first+done+i)
			hashes[i] = filter.HashBytes(url)
		}
		f.HasHashes(hashes[:n], found[:])
		for _, has := range found[:n] {
			total += view.Bit[int](has)
		}
	}
	return total
}
