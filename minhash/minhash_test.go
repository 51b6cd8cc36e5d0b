package minhash

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/hashloom/hashloom/internal/cpu"
	"github.com/hashloom/hashloom/internal/testenv"
)

var usual = testenv.Must(New(Config{}))

// integers returns the signature of the numbers from first up to end.
func integers(first, end int) Signature {
	s := usual.Sign(nil, nil)
	for i := first; i < end; i++ {
		usual.AddBytes(s, []byte(strconv.Itoa(i)))
	}
	return s
}

func TestAgainstNaive(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		h := testenv.Must(New(Config{Size: rapid.SampledFrom([]int{1, 17, 32, 128, 301}).Draw(t, "size"), Seed: 3}))
		hashes := rapid.SliceOf(rapid.Uint64()).Draw(t, "hashes")
		want, compact := emptySignature(len(h.a)), []byte{9}
		for i := range want {
			for _, hash := range hashes {
				want[i] = min(want[i], h.a[i]*uint32(hash)+h.b[i])
			}
			compact = append(compact, byte(want[i]*compactMultiplier>>24))
		}
		for range cpu.Paths() {
			got := h.Sign(nil, hashes[:len(hashes)/2])
			got.Merge(h.Sign(nil, hashes[len(hashes)/2:]))
			testenv.Equal(t, "signature", got, want)
			testenv.Equal(t, "compact", got.AppendCompact([]byte{9}), compact)
		}
	})
}

func near(t *testing.T, what string, got, want, within float64) {
	t.Helper()
	if !(math.Abs(got-want) <= within) {
		t.Errorf("%s is %v, want %v within %v", what, got, want, within)
	}
}

func TestEstimatesAreUnbiased(t *testing.T) {
	const trials = 500
	var sum, squares float64
	for trial := range trials {
		base := trial * 100
		estimate := integers(base, base+18).Jaccard(integers(base+2, base+20))
		sum, squares = sum+estimate, squares+(estimate-0.8)*(estimate-0.8)
	}
	near(t, "the mean", sum/trials, 0.8, 0.005)
	near(t, "the deviation", math.Sqrt(squares/trials), 0.035, 0.005)
	testenv.Equal(t, "two empty sets", integers(0, 0).Jaccard(integers(0, 0)), 0)
}

func TestWeighted(t *testing.T) {
	h := testenv.Must(New(Config{Size: MaxSize}))
	sign := func(vector ...Entry) Signature { return testenv.Must(h.SignWeighted(nil, vector)) }
	a := sign(Entry{1, 0.5}, Entry{1 << 60, 3}, Entry{7, 0.01})
	near(t, "the estimate", a.Jaccard(sign(Entry{1, 1.5}, Entry{1 << 60, 2}, Entry{8, 0.5})), 2.5/5.01, 0.025)
	testenv.Equal(t, "in other words", sign(Entry{7, 0.01}, Entry{1 << 60, 1}, Entry{9, 0}, Entry{1, 0.5}, Entry{1 << 60, 2}), a)
	testenv.Equal(t, "no weight", sign(Entry{1, 0}).Empty(), true)
	for _, weight := range []float64{-1, math.NaN(), math.Inf(1)} {
		_, err := h.SignWeighted(nil, []Entry{{4, 2}, {4, weight}})
		testenv.ErrorHas(t, err, "feature 4")
	}
}

func TestWeightedIsUnbiasedAtAnyScale(t *testing.T) {
	const trials = 200
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		entries, size int
		scale, factor float64
	}{{1, 128, 1, 3}, {3, 128, 1e-300, 1}, {50, 128, 1e300, 1}, {500, 128, 1, 1.5}, {5, 16, 1e-3, 1}, {5, 1000, 7, 20}} {
		h, bias := testenv.Must(New(Config{Size: c.size})), 0.0
		for range trials {
			var a, b []Entry
			var lesser, greater float64
			for range c.entries {
				feature, x, y := random.Uint64(), random.ExpFloat64(), c.factor*random.ExpFloat64()
				a, b = append(a, Entry{feature, x * c.scale}), append(b, Entry{feature, y * c.scale})
				lesser, greater = lesser+min(x, y), greater+max(x, y)
			}
			bias += (testenv.Must(h.SignWeighted(nil, a)).Jaccard(testenv.Must(h.SignWeighted(nil, b))) - lesser/greater) / trials
		}
		near(t, fmt.Sprint("the bias for ", c), bias, 0, 2/math.Sqrt(float64(trials*c.size)))
	}
}

func TestKnownSignatures(t *testing.T) {
	testenv.Equal(t, "values", fmt.Sprint(integers(0, 10)[:3]), "[291136039 81447107 203132736]")
	weighted := testenv.Must(usual.SignWeighted(nil, []Entry{{1, 0.25}, {2, 1.5}, {3, 700}}))
	testenv.Equal(t, "weighted", fmt.Sprintf("%x", Banding{Bands: 1, Rows: 128}.AppendKeys(nil, weighted)), "[f7cdc428487023e]")
	testenv.Equal(t, "banding", fmt.Sprint(testenv.Must(BandingFor(0, 0.8))), "{21 6 87}")
}

func TestKnownDatasketch(t *testing.T) {
	d := testenv.Must(NewDatasketch(128, 1))
	for _, known := range []struct {
		items []string
		want  Signature
	}{
		{[]string{"hello"}, Signature{228630785, 3503718443, 1010295474, 2783000016, 2421205091}},
		{[]string{"a", "b", "c"}, Signature{297616339, 739114274, 2013617805, 1974455217, 527096552}},
		{[]string{"你好", "世界"}, Signature{289880831, 1853691677, 509779859, 953972002, 699993672}},
	} {
		s := d.Sign(nil, known.items)
		testenv.Equal(t, "values", append(s[:4:4], s[127]), known.want)
		testenv.Equal(t, "read back", testenv.Must(d.ParseLean(d.AppendLean(nil, s))), s)
	}
	lean := d.AppendLean(nil, d.Sign(nil, []string{"hello"}))
	testenv.Equal(t, "bytes", fmt.Sprintf("%.20x", lean), "01000000000000008000000001a1a00d2b80d6d0")
	_, err := d.ParseLean(lean[:100])
	testenv.ErrorHas(t, err, "524 bytes")
	_, err = testenv.Must(NewDatasketch(128, 2)).ParseLean(lean)
	testenv.ErrorHas(t, err, "seed 1")
}

func TestIndexFindsPairsNearTheThreshold(t *testing.T) {
	const trials = 1000
	for _, c := range []struct {
		threshold   float64
		size, shift int
	}{{0.9, 100, 3}, {0.8, 9, 1}, {0.5, 30, 10}, {1, 5, 0}} {
		ix, found := testenv.Must(NewIndex[int](IndexConfig{Threshold: c.threshold})), 0
		for trial := range trials {
			base := trial * 200
			ix.Insert(trial, integers(base, base+c.size))
			if matches := ix.Query(nil, integers(base+c.shift, base+c.size+c.shift)); len(matches) > 0 {
				testenv.Equal(t, "keys", len(matches) == 1 && matches[0].Key == trial, true)
				near(t, "the score", matches[0].Similarity, float64(c.size-c.shift)/float64(c.size+c.shift), 0.2)
				found++
			}
		}
		near(t, fmt.Sprint("the recall at ", c.threshold), float64(found)/trials, 1, 0.005)
	}
}

func TestIndexAgainstScan(t *testing.T) {
	t.Run("many sets", func(t *testing.T) { indexAgainstScan(t, 700, 300) })
	t.Run("copies of a few", func(t *testing.T) { indexAgainstScan(t, 150, 4) })
}

func indexAgainstScan(t *testing.T, keys, sets int) {
	for range cpu.Paths() {
		random := rand.New(rand.NewPCG(1, 2))
		ix, held := testenv.Must(NewIndex[int](IndexConfig{})), map[int][]byte{}
		for range 1500 {
			key, base := random.IntN(keys), random.IntN(sets)
			s := integers(base, base+20)
			if _, had := held[key]; random.IntN(3) == 0 {
				testenv.Equal(t, "deleted", ix.Delete(key), had)
				delete(held, key)
			} else {
				ix.Insert(key, s)
				held[key] = s.AppendCompact(nil)
			}
			var got []int
			for _, match := range ix.Query(nil, s) {
				got = append(got, match.Key)
			}
			slices.Sort(got)
			testenv.Equal(t, "keys", got, scan(held, s.AppendCompact(nil), ix.banding))
			testenv.Equal(t, "length", ix.Len(), len(held))
		}
		s, matches := integers(5, 25), []Match[int](nil)
		testenv.NoAllocs(t, "Query", func() { matches = ix.Query(matches[:0], s) })
	}
}

func scan(held map[int][]byte, query []byte, b Banding) (keys []int) {
	for key, other := range held {
		other = slices.Clone(other)
		for i := range other {
			other[i] = other[i]&0x0f | query[i]&0xf0 // the index holds the low half
		}
		for band := 0; band < b.Bands && Agreement(query, other) >= b.Agreement; band++ {
			if slices.Equal(query[band*b.Rows:][:b.Rows], other[band*b.Rows:][:b.Rows]) {
				keys = append(keys, key)
				break
			}
		}
	}
	slices.Sort(keys)
	return keys
}

func TestBadConfigs(t *testing.T) {
	for _, threshold := range []float64{-1, 0.01, 1.1, math.NaN()} {
		_, err := NewIndex[int](IndexConfig{Threshold: threshold})
		testenv.ErrorHas(t, err, "threshold")
	}
	_, err := New(Config{Size: -1})
	testenv.ErrorHas(t, err, "from 1 to 4096")
}
