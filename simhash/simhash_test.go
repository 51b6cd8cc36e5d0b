package simhash_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hashloom/hashloom/internal/cpu"
	"github.com/hashloom/hashloom/internal/testenv"
	"github.com/hashloom/hashloom/shingle"
	"github.com/hashloom/hashloom/simhash"
)

func words(text string) []uint64 {
	return testenv.Must(shingle.New(shingle.Config{Width: 1})).Append(nil, text)
}

func TestCountsEqualUnitWeights(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var hashes []uint64
	var features []simhash.Feature
	for range 600 {
		for range cpu.Paths() {
			testenv.Equal(t, "fingerprint", simhash.Of(hashes), simhash.Weighted(features))
		}
		hash := random.Uint64()&^0xff00 | 0xff // some counters are always full, some empty
		hashes, features = append(hashes, hash), append(features, simhash.Feature{Hash: hash, Weight: 1})
	}
}

func TestUnrelatedChineseIsFarApart(t *testing.T) {
	if d := simhash.Distance(simhash.Of(words("今天天气很好")), simhash.Of(words("我们去图书馆看书"))); d < 16 {
		t.Errorf("the distance is %d", d)
	}
}

func TestTFIDF(t *testing.T) {
	var corpus simhash.TFIDF
	for _, document := range [][]uint64{{1, 1, 2}, {1}, {1, 3}, {1, 3}} {
		corpus.Add(document)
	}
	features := corpus.Append(nil, []uint64{4, 2, 1, 2})
	testenv.Equal(t, "features", len(features), 3)
	for i, want := range []float64{1, 2 * (1 + math.Log2(2.5)), 1 + math.Log2(5)} {
		if math.Abs(features[i].Weight-want) > 1e-3 {
			t.Errorf("got %v, want the weight %v", features[i], want)
		}
	}
}

func TestIndexAgainstScan(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var ix simhash.Index[int]
	held := map[int]simhash.Fingerprint{}
	for range 1500 {
		key, f, distance := random.IntN(300), simhash.Fingerprint(0x123456789abcdef0), random.IntN(14)-1
		for range random.IntN(10) {
			f ^= 1 << random.IntN(64)
		}
		if _, had := held[key]; random.IntN(3) == 0 {
			testenv.Equal(t, "deleted", ix.Delete(key), had)
			delete(held, key)
		} else {
			ix.Insert(key, f)
			held[key] = f
		}
		var want []simhash.Match[int]
		for key := range 300 {
			if other, has := held[key]; has && simhash.Distance(f, other) <= distance {
				want = append(want, simhash.Match[int]{Key: key, Distance: simhash.Distance(f, other)})
			}
		}
		got := ix.Within(nil, f, distance)
		slices.SortFunc(got, func(a, b simhash.Match[int]) int { return a.Key - b.Key })
		testenv.Equal(t, "matches", got, want)
		testenv.Equal(t, "length", ix.Len(), len(held))
	}
}

func TestKnownFingerprint(t *testing.T) {
	testenv.Equal(t, "fingerprint", fmt.Sprintf("%x", simhash.Of(words("to be or not to be, 那是问题"))), "6d8ca19d80937a38")
}

func Example() {
	shingler, _ := shingle.New(shingle.Config{Width: 1})
	fingerprint := func(text string) simhash.Fingerprint { return simhash.Of(shingler.Append(nil, text)) }

	var index simhash.Index[string]
	index.Insert("ferry", fingerprint("At nine the ferry leaves for the island."))
	index.Insert("bread", fingerprint("Leave the dough to rise for an hour."))
	fmt.Println(index.Within(nil, fingerprint("The ferry leaves for the island at nine."), 3))
	// Output: [{ferry 0}]
}
