package neardup

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/hashloom/hashloom/internal/testenv"
)

// words returns the words numbered from first up to end, which make end-first-4 shingles.
func words(first, end int) string {
	var text strings.Builder
	for i := first; i < end; i++ {
		fmt.Fprintf(&text, "w%d ", i)
	}
	return text.String()
}

// overlapping returns runs of words, in families that have copies, chains and near misses.
func overlapping(n, families int) []string {
	random, texts := rand.New(rand.NewPCG(1, 2)), make([]string, n)
	for i := range texts {
		if first := random.IntN(families)*100 + random.IntN(16); i%50 != 0 {
			texts[i] = words(first, first+30+random.IntN(3))
		}
	}
	return texts
}

func load(t *testing.T, config Config, texts ...string) *Corpus {
	c := testenv.Must(NewCorpus(config))
	t.Cleanup(c.Close)
	for _, text := range texts {
		testenv.OK(t, c.AddBytes([]byte(text)))
	}
	return c
}

func collect(into *[]Pair) func(Pair) error {
	return func(p Pair) error {
		*into = append(*into, p)
		return nil
	}
}

func dedup(t *testing.T, config Config, texts ...string) (dropped []Pair, stats Stats) {
	stats = testenv.Must(load(t, config, texts...).Dedup(t.Context(), collect(&dropped)))
	return dropped, stats
}

func pairs(t *testing.T, config Config, texts ...string) (found []Pair) {
	testenv.OK(t, load(t, config, texts...).Pairs(t.Context(), collect(&found)))
	return found
}

// truePairs compares strings, and every pair.
func truePairs(texts []string) (found []Pair) {
	sets := make([]map[string]bool, len(texts))
	for later, text := range texts {
		sets[later] = map[string]bool{}
		for rest := strings.Fields(text); len(rest) >= 5; rest = rest[1:] {
			sets[later][strings.Join(rest[:5], " ")] = true
		}
		for earlier, other := range sets[:later] {
			shared := 0
			for shingle := range other {
				if sets[later][shingle] {
					shared++
				}
			}
			if union := len(other) + len(sets[later]) - shared; shared > 0 && 5*shared >= 4*union {
				found = append(found, Pair{earlier, later, float64(shared) / float64(union)})
			}
		}
	}
	return found
}

func TestAgainstBruteForce(t *testing.T) {
	texts := overlapping(400, 12)
	truth := truePairs(texts)
	for method, recall := range map[Method]float64{MinHash: 0.995, SimHash: 0.8} {
		found := pairs(t, Config{Method: method}, texts...)
		if float64(len(found)) < recall*float64(len(truth)) {
			t.Errorf("%s finds %d of %d pairs", method, len(found), len(truth))
		}
		var want []Pair
		isDropped := map[int]bool{}
		for _, p := range found {
			testenv.Equal(t, fmt.Sprint(p, " is true"), slices.Contains(truth, p), true)
			if !isDropped[p.Earlier] && !isDropped[p.Later] {
				want, isDropped[p.Later] = append(want, p), true
			}
		}
		dropped, stats := dedup(t, Config{Method: method}, texts...)
		testenv.Equal(t, "dropped", dropped, want)
		testenv.Equal(t, "stats", stats, Stats{Documents: len(texts), Dropped: len(want)})
	}
}

func TestTraps(t *testing.T) {
	for name, c := range map[string]struct {
		threshold float64
		texts     []string
		want      []Pair
	}{
		"nothing":           {0, nil, nil},
		"unrelated Chinese": {0, []string{"今天天气很好", "我们去图书馆看书", "今天，天气很好！"}, []Pair{{0, 2, 1}}},
		"short texts":       {0, []string{"cat", "dog", "cat", "cat dog", "dog cat"}, []Pair{{0, 2, 1}}},
		"no tokens":         {0, []string{"!!!", "???", "", "!!!", ""}, nil},
		"a chain":           {0, []string{words(0, 13), words(1, 14), words(2, 15), words(1, 14)}, []Pair{{0, 1, 0.8}, {0, 3, 0.8}}},
		"just below":        {0.6, []string{words(0, 19), words(4, 23)}, nil},
		"equal sets only":   {1, []string{words(0, 900), words(0, 901), words(0, 900)}, []Pair{{0, 2, 1}}},
		"another encoding":  {0, []string{"id \xc4\xe3\xba\xc3", "id \xca\xc0\xbd\xe7"}, nil},
	} {
		for _, method := range []Method{MinHash, SimHash} {
			if dropped, _ := dedup(t, Config{Threshold: c.threshold, Method: method}, c.texts...); method == MinHash || name != "a chain" {
				testenv.Equal(t, name, dropped, c.want)
			}
		}
	}
}

func size(full, short int) int {
	if testing.Short() {
		return short
	}
	return full
}

func TestSpillingChangesNothing(t *testing.T) {
	texts, dir := overlapping(size(30_000, 9000), 2000), t.TempDir()
	want, _ := dedup(t, Config{}, texts...)
	got, _ := dedup(t, Config{Memory: MinMemory, TempDir: dir}, texts...)
	testenv.Equal(t, "same drops", len(want) > 1000 && slices.Equal(got, want), true)
	testenv.Equal(t, "same pairs", slices.Equal(pairs(t, Config{Memory: MinMemory, TempDir: dir}, texts...), pairs(t, Config{}, texts...)), true)

	c := load(t, Config{Memory: MinMemory, TempDir: dir + "/missing"}, "some text")
	_, err := c.Dedup(t.Context(), nil)
	testenv.Equal(t, "it spills", errors.Is(err, os.ErrNotExist), true)
}

func TestManyNearCopiesOfOnePage(t *testing.T) {
	page, texts := words(0, 60), make([]string, size(100_000, 3000))
	for i := range texts {
		texts[i] = fmt.Sprint(page, i/2)
	}
	dropped, stats := dedup(t, Config{}, texts...)
	testenv.Equal(t, "stats", stats, Stats{Documents: len(texts), Dropped: len(texts) - 1})
	testenv.Equal(t, "all name the first", slices.ContainsFunc(dropped, func(p Pair) bool { return p.Earlier != 0 }), false)
}

func TestFullBucketsAreReportedAndHideNoCopy(t *testing.T) {
	var texts []string
	for i := range 200 {
		texts = append(texts, words(0, 40)+words(1000+10*i, 1006+10*i)) // each 0.75 like the others
	}
	_, stats := dedup(t, Config{BucketLimit: 4}, append(texts, texts...)...)
	testenv.Equal(t, "dropped", stats.Dropped, 200)
	testenv.Equal(t, "capped", stats.Capped > 100, true)
}

func TestRoundsKeepWhatDedupKeeps(t *testing.T) {
	texts := overlapping(500, 5)
	for _, limit := range []int{1, 2, DefaultBucketLimit} {
		config, want := Config{BucketLimit: limit}, map[int]Outcome{}
		dropped, _ := dedup(t, config, texts...)
		for _, p := range dropped {
			want[p.Later] = Drop
		}
		got := inRounds(testenv.Must(NewSketcher(config)), texts)
		maps.DeleteFunc(got, func(_ int, outcome Outcome) bool { return outcome != Drop })
		testenv.Equal(t, "dropped", got, want)
	}
}

func inRounds(s *Sketcher, texts []string) map[int]Outcome {
	sketches, buckets := make([]Sketch, len(texts)), map[uint64][]int{}
	for i, text := range texts {
		s.Sketch(&sketches[i], text)
		for _, key := range sketches[i].Keys {
			buckets[key] = append(buckets[key], i)
		}
	}
	decided, bucket := map[int]Outcome{}, s.NewBucket()
	for {
		round := map[int][]Outcome{}
		for _, members := range buckets {
			bucket.Reset()
			for _, i := range members {
				if outcome, done := decided[i]; !done {
					round[i] = append(round[i], testenv.Must(bucket.Judge(int64(i), sketches[i].Profile)).Outcome)
				} else if outcome != Drop {
					testenv.Must(0, bucket.AddKept(int64(i), sketches[i].Profile))
				}
			}
		}
		if len(round) == 0 {
			return decided
		}
		for i, outcomes := range round {
			if slices.Min(outcomes) != Wait {
				decided[i] = slices.Min(outcomes)
			}
		}
	}
}

func TestCancellingAndBadConfigs(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	testenv.Equal(t, "error", load(t, Config{}, "a", "a").Pairs(ctx, nil), context.Canceled)
	for word, config := range map[string]Config{
		"threshold": {Threshold: 80}, "method": {Method: "md5"}, "limit": {BucketLimit: -1}, "memory": {Memory: 1},
	} {
		_, err := NewCorpus(config)
		testenv.ErrorHas(t, err, word)
	}
}
