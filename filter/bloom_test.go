package filter_test

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"github.com/hashloom/hashloom/filter"
	"github.com/hashloom/hashloom/filter/internal/blocked"
	"github.com/hashloom/hashloom/internal/cpu"
	"github.com/hashloom/hashloom/internal/testenv"
	"github.com/hashloom/hashloom/placement"
)

// A naive filter sets one bit at a time.
type naive struct {
	bits  []byte
	lanes blocked.Lanes
}

func (n naive) probe(key string, set bool) (found bool) {
	hash, found := specifiedHash([]byte(key)), true
	block, _ := bits.Mul64(hash, uint64(len(n.bits)/64))
	for lane := range int(n.lanes) {
		bit := 512*int(block) + n.lanes.Bit(hash, lane)
		found = found && n.bits[bit/8]>>(bit%8)&1 == 1
		if set {
			n.bits[bit/8] |= 1 << (bit % 8)
		}
	}
	return found
}

func TestEveryPathAgreesWithANaiveFilter(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		config := filter.Config{Capacity: rapid.Uint64Range(1, 400).Draw(t, "capacity"), Rate: rapid.SampledFrom([]float64{0.5, 0.01, 1e-6}).Draw(t, "rate")}
		random := rand.NewChaCha8([32]byte{rapid.Byte().Draw(t, "seed")})
		keys := make([]string, rapid.IntRange(0, 1200).Draw(t, "keys"))
		for i := range keys {
			key := make([]byte, random.Uint64()%100)
			testenv.Must(random.Read(key))
			keys[i] = string(key)
		}
		added, info := keys[:len(keys)/2], testenv.Must(filter.BloomInfo(config))
		reference := naive{make([]byte, info.Bytes), blocked.Lanes(info.Probes)}
		wantNew, wantFound := make([]bool, len(added)), make([]bool, len(keys))
		for i, key := range added {
			if wantNew[i] = !reference.probe(key, true); wantNew[i] {
				info.Count++
			}
		}
		for i, key := range keys {
			wantFound[i] = reference.probe(key, false)
		}
		for path := range cpu.Paths() {
			single, batch, shared := bloomOf(config, nil), bloomOf(config, nil), testenv.Must(filter.NewConcurrent(config))
			for _, add := range []func([]string, []bool){batch.AddBatchNew, shared.AddBatchNew, func(keys []string, fresh []bool) {
				for i, key := range keys {
					fresh[i] = single.AddBytes([]byte(key))
				}
			}} {
				fresh := make([]bool, len(added))
				add(added, fresh)
				testenv.Equal(t, path.String()+": new", fresh, wantNew)
			}
			for _, f := range []filter.Filter{single, batch, shared} {
				testenv.Equal(t, path.String()+": file", encoded(f), encoded(testenv.Must(filter.RestoreBloom(info, reference.bits))))
				found := make([]bool, len(keys))
				f.HasBatch(keys, found)
				testenv.Equal(t, path.String()+": batch", found, wantFound)
				for i, key := range keys {
					found[i] = f.HasBytes([]byte(key))
				}
				testenv.Equal(t, path.String()+": single", found, wantFound)
			}
		}
	})
}

func TestRateHolds(t *testing.T) {
	keys := urls(0, 200_000)
	for _, rate := range []float64{0.5, 0.1, 0.01, 1e-3, 1e-4, 1e-6, filter.MinRate} {
		f := bloomOf(filter.Config{Capacity: uint64(len(keys)), Rate: rate}, keys)
		checkFilter(t, f, keys, rate)
		if count := float64(f.Estimate().Count); math.Abs(count/float64(len(keys))-1) > 0.02 {
			t.Errorf("at %v the estimated count is %v", rate, count)
		}
	}
}

func TestRateHoldsAtEveryCapacity(t *testing.T) {
	keys, capacities := urls(0, 110_000), []int{1024, 109_396, 109_397, 109_400}
	for n := 1; n < 3000; n += 1 + n/20 {
		capacities = append(capacities, n)
	}
	for _, n := range capacities {
		for _, rate := range []float64{0.01, 1e-5} {
			if got := bloomOf(filter.Config{Capacity: uint64(n), Rate: rate}, keys[len(keys)-n:]).Estimate().Rate; got > 1.1*rate {
				t.Errorf("%d keys at %v give %v", n, rate, got)
			}
		}
	}
}

func TestKeysOfOneNodeFilterAsWell(t *testing.T) {
	for _, algorithm := range []placement.Algorithm{placement.Slots, placement.Maglev, placement.Jump} {
		table := testenv.Must(placement.New([]placement.Node{{Name: "a"}, {Name: "b"}, {Name: "c"}, {Name: "d"}}, placement.Config{Algorithm: algorithm}))
		own := slices.DeleteFunc(urls(0, 200_000), func(key string) bool { return table.Locate(key).Name != "a" })
		listed, others := own[:len(own)/2], own[len(own)/2:]
		for _, kind := range kinds {
			if mistakes := countFound(build(t, filter.BuilderConfig{Kind: kind}, listed), others); mistakes > len(others)/85 {
				t.Errorf("%s, %s: %d mistakes in %d", algorithm, kind, mistakes, len(others))
			}
		}
	}
}

func TestNoKeyIsLostPastCapacity(t *testing.T) {
	f := bloomOf(filter.Config{Capacity: 1024}, urls(0, 1100))
	testenv.Equal(t, "found", countFound(f, urls(0, 1100)), 1100)
	testenv.ErrorHas(t, f.Check(), "capacity of 1024")
}

func TestBadConfigs(t *testing.T) {
	for _, rate := range []float64{-1, 1, 1.5, math.NaN(), math.Inf(1), 1e-10} {
		_, err := filter.NewBloom(filter.Config{Rate: rate})
		testenv.ErrorHas(t, err, "rate")
		_, err = filter.NewFuse(t.Context(), nil, filter.Config{Rate: rate})
		testenv.ErrorHas(t, err, "rate")
	}
	for _, capacity := range []uint64{1e13, math.MaxUint64} {
		_, err := filter.NewScalable(filter.Config{Capacity: capacity})
		testenv.ErrorHas(t, err, "limit of 256 GiB")
	}
}

func TestKnownSizes(t *testing.T) {
	var got []uint64
	for _, config := range []filter.Config{{}, {Capacity: 1}, {Capacity: 1e9}, {Capacity: 12345, Rate: 0.1}, {Capacity: 1e9, Rate: 1e-6}} {
		size := testenv.Must(filter.BloomSize(config))
		got = append(got, size.Bits/512, uint64(size.Probes))
	}
	testenv.Equal(t, "blocks and probes", fmt.Sprint(got), "[22 8 1 8 19727979 8 148 8 76691972 16]")
}

func TestClassicSize(t *testing.T) {
	for rate, want := range map[float64][2]uint64{0.1: {4808, 3}, 0.01: {9592, 7}, 1e-4: {19172, 13}, 1e-6: {28755, 20}} {
		size := testenv.Must(filter.ClassicSize(filter.Config{Capacity: 1e9, Rate: rate}))
		testenv.Equal(t, "megabits and probes", [2]uint64{size.Bits / 1e6, uint64(size.Probes)}, want)
		testenv.Equal(t, "rate holds", size.Rate <= rate, true)
	}
}

func TestUnion(t *testing.T) {
	config, keys := filter.Config{Capacity: 10_000}, urls(0, 10_000)
	f := bloomOf(config, keys[:7000])
	testenv.OK(t, f.Union(bloomOf(config, keys[3000:])))
	testenv.Equal(t, "bits", f.Bits(), bloomOf(config, keys).Bits())
	testenv.OK(t, f.Check())
	testenv.ErrorHas(t, f.Union(bloomOf(filter.Config{Capacity: 5000}, nil)), "same capacity and rate", "5000")
	testenv.OK(t, f.Union(bloomOf(config, urls(10_000, 2000))))
	testenv.ErrorHas(t, f.Check(), "capacity")
}

func TestOneCallerHearsNew(t *testing.T) {
	keys := urls(0, 30_000)
	f := testenv.Must(filter.NewConcurrent(filter.Config{Capacity: uint64(len(keys)), Rate: filter.MinRate}))
	heard := make([]atomic.Int32, len(keys))
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			for i, key := range keys {
				if f.Add(key) {
					heard[i].Add(1)
				}
				if !f.Has(key) || i%5000 == 0 && f.Info().Count > uint64(len(keys)) {
					t.Errorf("%s is lost, or the count is too high", key)
				}
			}
		})
	}
	group.Wait()
	for i := range heard {
		testenv.Equal(t, "callers that heard new", heard[i].Load(), 1)
	}
	testenv.Equal(t, "count", f.Info().Count, uint64(len(keys)))
}

func TestScalableKeepsItsRate(t *testing.T) {
	keys := urls(0, 100_000)
	batch, single := testenv.Must(filter.NewScalable(filter.Config{Capacity: 10})), testenv.Must(filter.NewScalable(filter.Config{Capacity: 10}))
	stream := slices.Concat(keys[:500], keys)
	fresh := make([]bool, len(stream))
	testenv.OK(t, batch.AddBatchNew(stream, fresh))
	for i, key := range stream {
		testenv.Equal(t, "new", [2]bool{!single.Has(key), testenv.Must(single.Add(key))}, [2]bool{fresh[i], fresh[i]})
	}
	testenv.Equal(t, "file", encoded(single), encoded(batch))
	checkFilter(t, batch, keys, 0.01)
}

func TestNoAllocs(t *testing.T) {
	keys, found, key := urls(0, 300), make([]bool, 300), []byte("some key")
	bloom, shared := bloomOf(filter.Config{}, nil), testenv.Must(filter.NewConcurrent(filter.Config{}))
	testenv.NoAllocs(t, "adding", func() { bloom.AddBatch(keys); bloom.AddBytes(key); shared.AddBatch(keys); shared.AddBytes(key) })
	for _, kind := range kinds {
		f := build(t, filter.BuilderConfig{Kind: kind}, keys)
		testenv.NoAllocs(t, string(kind), func() { f.HasBatch(keys, found); f.HasBytes(key) })
	}
}
