package filter_test

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hashloom/hashloom/filter"
	"github.com/hashloom/hashloom/internal/cpu"
	"github.com/hashloom/hashloom/internal/testenv"
)

func TestRepeatsAndOrderChangeNothing(t *testing.T) {
	for _, kind := range kinds {
		for _, n := range []int{1, 121, 5000} {
			keys := urls(0, n)
			repeated := slices.Concat(keys[n/2:], keys, slices.Repeat(keys[:1], 5000))
			before := slices.Clone(repeated)
			f := build(t, filter.BuilderConfig{Kind: kind}, repeated)
			testenv.Equal(t, "input", repeated, before)
			testenv.Equal(t, "count", f.Info().Count, uint64(n))
			testenv.Equal(t, "file", encoded(f), encoded(build(t, filter.BuilderConfig{Kind: kind}, keys)))
			checkFilter(t, f, keys, 0.01)
		}
	}
}

func TestEmptyListHoldsNothing(t *testing.T) {
	for _, kind := range kinds {
		f := testenv.Must(filter.Decode(encoded(build(t, filter.BuilderConfig{Kind: kind}, nil))))
		testenv.Equal(t, "found", countFound(f, urls(0, 5000)), 0)
		testenv.Equal(t, "small", f.Info().Bytes < 4096, true)
	}
}

func TestFuseBuildsAtEverySize(t *testing.T) {
	keys, step := urls(0, 13_000), 1
	if testing.Short() {
		step = 25
	}
	for _, sizes := range [][2]int{{1, 200}, {11_451, 11_550}, {12_020, 12_050}} {
		for n := sizes[0]; n <= sizes[1]; n += step {
			testenv.Equal(t, "found", countFound(testenv.Must(filter.NewFuse(t.Context(), keys[:n], filter.Config{})), keys[:n]), n)
		}
	}
}

func TestFuseRates(t *testing.T) {
	keys := urls(0, 20_000)
	for _, rate := range []float64{0.9, 0.1, 1.0 / 256, 1e-4, filter.MinRate} {
		f := testenv.Must(filter.NewFuse(t.Context(), keys, filter.Config{Rate: rate}))
		checkFilter(t, f, keys, rate)
		testenv.Equal(t, "no bit to spare", 2*f.Estimate().Rate > rate, true)
	}
}

// Enough hashes for many shards, for prefetching and, unless short, for a spill.
func TestLongStream(t *testing.T) {
	hashes := make([]uint64, 7_000_000)
	if testing.Short() {
		hashes = hashes[:600_000]
	}
	random := rand.NewPCG(1, 2)
	for i := range hashes {
		hashes[i] = random.Uint64()
	}
	for _, kind := range kinds[:2] {
		builder := testenv.Must(filter.NewBuilder(filter.BuilderConfig{Kind: kind, Dir: t.TempDir()}))
		testenv.OK(t, builder.AddHashes(hashes))
		testenv.OK(t, builder.AddHashes(hashes[:100]))
		f := testenv.Must(filter.Decode(encoded(testenv.Must(builder.Build(t.Context())))))
		builder.Close()
		testenv.Equal(t, "capacity", f.Info().Capacity, uint64(len(hashes)))
		for range cpu.Paths() {
			found := make([]bool, len(hashes))
			f.HasHashes(hashes, found)
			testenv.Equal(t, "any lost", slices.Contains(found, false), false)
			checkFilter(t, f, nil, 0.01)
		}
	}
}

func TestBuilderErrors(t *testing.T) {
	_, err := filter.NewBuilder(filter.BuilderConfig{Kind: "cuckoo"})
	testenv.ErrorHas(t, err, "unknown kind")
	testenv.ErrorHas(t, testenv.Must(filter.NewBuilder(filter.BuilderConfig{Capacity: 10})).AddBatch(urls(0, 20)), "capacity of 10")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = filter.NewFuse(ctx, urls(0, 10), filter.Config{})
	testenv.ErrorHas(t, err, "canceled")
}
