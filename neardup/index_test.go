package neardup

import (
	"bytes"
	"cmp"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/hashloom/hashloom/internal/container"
	"github.com/hashloom/hashloom/internal/testenv"
)

func TestIndexFindsThePairsAcrossUpdates(t *testing.T) {
	texts, path := overlapping(900, 40), filepath.Join(t.TempDir(), "index")
	want := make([][]Match, len(texts))
	for _, p := range pairs(t, Config{}, texts...) {
		want[p.Later] = append(want[p.Later], Match{strconv.Itoa(p.Earlier), p.Similarity})
	}
	for first := 0; first < len(texts); first += 300 {
		testenv.OK(t, UpdateIndex(t.Context(), path, IndexConfig{}, func(ix *Index) error {
			for i := first; i < first+300; i++ {
				slices.SortStableFunc(want[i], func(a, b Match) int { return cmp.Compare(b.Similarity, a.Similarity) })
				testenv.Equal(t, "matches", ix.Query(nil, texts[i]), want[i])
				testenv.Equal(t, "added", testenv.Must(ix.Add(strconv.Itoa(i), texts[i])), texts[i] != "")
				testenv.Equal(t, "added again", testenv.Must(ix.Add(strconv.Itoa(i/2), texts[i/2])), false)
			}
			return nil
		}))
	}
}

func TestPostingsAreFoundHoweverTheyCrowd(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 300 {
		keys, base := make([]uint64, random.IntN(200)), random.Uint32()
		anyKey := func() uint64 { return uint64(base+random.Uint32()>>(trial%33)) << 32 }
		for i := range keys {
			keys[i] = anyKey()
		}
		p := postings{stored: (&postings{added: keys}).merged()}
		slices.Sort(keys)
		for _, key := range append([]uint64{0, keyHalf, anyKey()}, keys...) {
			want, _ := slices.BinarySearch(keys, key)
			testenv.Equal(t, "place", p.search(key), want)
		}
	}
}

func TestUpdatesTakeTurnsAndFailWhole(t *testing.T) {
	path, failure := filepath.Join(t.TempDir(), "index"), errors.New("failure")
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			want := []error{nil, failure}[i%2]
			err := UpdateIndex(t.Context(), path, IndexConfig{}, func(ix *Index) error {
				testenv.Must(ix.Add(strconv.Itoa(i), "text"))
				return want
			})
			if !errors.Is(err, want) {
				t.Error(err)
			}
		})
	}
	group.Wait()
	ix := testenv.Must(OpenIndex(path))
	testenv.Equal(t, "length", ix.Len(), 4)
	testenv.OK(t, ix.Close())
}

const knownIndex = "testdata/format-1.idx"

func TestKnownIndex(t *testing.T) {
	fresh := testenv.Must(NewIndex(IndexConfig{}))
	testenv.Must(fresh.Add("words", words(0, 13)))
	testenv.Must(fresh.Add("中文", "今天天气很好"))
	var written bytes.Buffer
	testenv.Must(fresh.WriteTo(&written))
	testenv.Equal(t, "same bytes", bytes.Equal(written.Bytes(), testenv.Must(os.ReadFile(knownIndex))), true)

	ix := testenv.Must(OpenIndex(knownIndex))
	testenv.Equal(t, "matches", ix.Query(ix.Query(nil, words(1, 14)), "今天天气很好。"), []Match{{"words", 0.8}, {"中文", 1}})
	testenv.OK(t, ix.Close())
}

func TestDamagedIndexIsRefused(t *testing.T) {
	data := testenv.Must(os.ReadFile(knownIndex))
	data[300]++
	path := testenv.File(t, "index", string(data))
	err := UpdateIndex(t.Context(), path, IndexConfig{}, nil)
	testenv.Equal(t, "damaged", errors.Is(err, container.ErrDamaged), true)
}

func FuzzIndexSections(f *testing.F) {
	s := testenv.Must(indexFormat.Parse(testenv.Must(os.ReadFile(knownIndex)))).Sections
	f.Add(s[0], s[1], s[2], s[3])
	f.Add(s[0], s[1][:16], s[2], s[3])
	f.Fuzz(func(t *testing.T, parameters, ends, data, postings []byte) {
		if ix, err := parseIndex([][]byte{parameters, ends, data, postings}); err == nil {
			testenv.Equal(t, "few matches", len(ix.Query(nil, words(0, 13))) <= ix.Len(), true)
		}
	})
}
