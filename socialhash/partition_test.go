package socialhash_test

import (
	"context"
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/hashloom/hashloom/internal/testenv"
	"github.com/hashloom/hashloom/socialhash"
)

var objectives = []socialhash.Objective{socialhash.Fanout, socialhash.Cut}

// A model is a workload in plain slices. In a graph every link has two objects.
type model struct {
	isLog   bool
	weights []int64
	links   [][]int32
}

func (m model) build() *socialhash.Workload {
	var b socialhash.Builder
	for v, w := range m.weights {
		b.SetWeight(b.Object(strconv.Itoa(v)), w)
	}
	for _, link := range m.links {
		if m.isLog {
			b.AddQuery(1, link...)
		} else {
			b.AddEdge(link[0], link[1], 1)
		}
	}
	return testenv.Must(b.Build())
}

// score is the naive reference.
func (m model) score(a *socialhash.Assignment) (cut int64, fanout float64) {
	group := func(v int32) int { g, _ := a.Group(strconv.Itoa(int(v))); return g }
	queries := m.links
	if !m.isLog {
		queries = nil
		for v := range int32(len(m.weights)) {
			queries = append(queries, []int32{v})
		}
		for _, e := range m.links {
			if u, v := e[0], e[1]; !slices.Contains(queries[u], v) {
				if queries[u], queries[v] = append(queries[u], v), append(queries[v], u); group(u) != group(v) {
					cut++
				}
			}
		}
	}
	for _, query := range queries {
		touched := map[int]bool{}
		for _, v := range query {
			touched[group(v)] = true
		}
		if fanout += float64(len(touched)) / float64(len(queries)); m.isLog && len(touched) > 1 {
			cut++
		}
	}
	return cut, fanout
}

// planted has communities by remainder, which one link in twenty leaves.
func planted(isLog bool, objects, communities, links int) model {
	random, m := rand.New(rand.NewPCG(1, 2)), model{isLog: isLog, weights: slices.Repeat([]int64{1}, objects)}
	for range links {
		link, community := make([]int32, 2), random.IntN(communities)
		if isLog {
			link = make([]int32, 2+random.IntN(4))
		}
		for i := range link {
			link[i] = int32(random.IntN(objects/communities)*communities + community)
		}
		if random.IntN(20) == 0 {
			link[0] = random.Int32N(int32(objects))
		}
		m.links = append(m.links, link)
	}
	return m
}

func drawModel(t *rapid.T, maxWeight int64) model {
	n, random := rapid.IntRange(1, 400).Draw(t, "objects"), rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	m := model{isLog: rapid.Bool().Draw(t, "log"), weights: []int64{1}}
	for len(m.weights) < n {
		m.weights = append(m.weights, max(random.Int64N(maxWeight+1), 2-maxWeight))
	}
	for range rapid.IntRange(1, 3*n).Draw(t, "links") {
		link := []int32{random.Int32N(int32(n)), random.Int32N(int32(n))}
		for m.isLog && random.IntN(3) > 0 {
			link = append(link, random.Int32N(int32(n)))
		}
		m.links = append(m.links, link)
	}
	return m
}

func partition(w *socialhash.Workload, config socialhash.Config) *socialhash.Assignment {
	return testenv.Must(socialhash.Partition(context.Background(), w, config))
}

// checkBounds counts keys beyond the weights as 1.
func checkBounds(t testenv.T, a *socialhash.Assignment, weights []int64, groups, percent int) {
	t.Helper()
	loads, total, k := map[int]int64{}, int64(0), int64(groups)
	for key, g := range a.All() {
		w := int64(1)
		if v := testenv.Must(strconv.Atoi(key)); v < len(weights) {
			w = weights[v]
		}
		loads[g], total = loads[g]+w, total+w
	}
	limit := max((total+k-1)/k, total*int64(100+percent)/100/k)
	if heaviest := slices.Max(slices.Collect(maps.Values(loads))); heaviest > limit || a.Groups() > groups {
		t.Fatalf("%d groups of up to %d, want %d of up to %d", a.Groups(), heaviest, groups, limit)
	}
	testenv.Equal(t, "groups in use", len(loads), min(groups, a.Len()))
}

func moved(a, previous *socialhash.Assignment) (n int) {
	for move := range a.Moves(previous) {
		if !move.New {
			n++
		}
	}
	return n
}

func TestBoundsAndScores(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		maxWeight := rapid.SampledFrom([]int64{1, 5, 1e9}).Draw(t, "max weight")
		m, config := drawModel(t, maxWeight), socialhash.Config{Objective: rapid.SampledFrom(objectives).Draw(t, "objective")}
		for range 3 { // each from the one before
			percent := rapid.SampledFrom([]int{0, 3, 50, 900}).Draw(t, "imbalance")
			config.Groups, config.Imbalance = rapid.IntRange(1, 40).Draw(t, "groups"), new(float64(percent)/100)
			w := m.build()
			a, err := socialhash.Partition(context.Background(), w, config)
			if maxWeight > 1 && errors.Is(err, socialhash.ErrNoFit) {
				continue
			}
			testenv.OK(t, err)
			checkBounds(t, a, m.weights, config.Groups, percent)
			cut, fanout := m.score(a)
			if s := w.Score(a); s.Cut != cut || math.Abs(s.Fanout-fanout) > 1e-9 || s.Unknown > 0 {
				t.Fatalf("got %+v, want cut %d and fanout %v", s, cut, fanout)
			}
			m, config.Previous = drawModel(t, maxWeight), a
		}
	})
}

func TestFindsPlantedCommunities(t *testing.T) {
	counts := []int{7, 2, 24}
	if testing.Short() {
		counts = counts[:1]
	}
	for _, isLog := range []bool{false, true} {
		for _, k := range counts {
			w, truth := planted(isLog, 3360, k, 20_000).build(), new(socialhash.Assignment)
			for v := range w.Objects() {
				testenv.OK(t, truth.Add(strconv.Itoa(v), v%k))
			}
			for _, objective := range objectives {
				got, want := w.Score(partition(w, socialhash.Config{Groups: k, Objective: objective})), w.Score(truth)
				if got.Fanout > 1.1*want.Fanout {
					t.Errorf("log %v, %d groups, %s: fanout %v, planted %v", isLog, k, objective, got.Fanout, want.Fanout)
				}
			}
		}
	}
}

func TestSameOnAnyNumberOfThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	links := 560_000 // enough to be swept in batches
	if testing.Short() {
		links = 40_000
	}
	for _, m := range []model{planted(false, links/10, 100, links), planted(true, 5000, 100, 20_000)} {
		var results []map[string]int
		for _, threads := range []int{1, 5} {
			runtime.GOMAXPROCS(threads)
			results = append(results, maps.Collect(partition(m.build(), socialhash.Config{Groups: 6, Seed: 9}).All()))
		}
		testenv.Equal(t, "the same groups", maps.Equal(results[0], results[1]), true)
	}
}

// Tying each pair of the query's objects would take 2.5 billion steps, and as many edges.
func TestHugeQuery(t *testing.T) {
	if testing.Short() {
		t.Skip("it needs a large input")
	}
	m := planted(true, 50_000, 100, 1000)
	m.links = append(m.links, make([]int32, 50_000))
	for v := range int32(50_000) {
		m.links[1000][v] = v
	}
	for _, k := range []int{4, 3000} {
		checkBounds(t, partition(m.build(), socialhash.Config{Groups: k}), nil, k, 3)
	}
}

func TestWeightsThatNeedPacking(t *testing.T) {
	m := model{weights: []int64{3, 3, 2, 2, 2}, links: [][]int32{{0, 2}, {1, 3}}}
	checkBounds(t, partition(m.build(), socialhash.Config{Groups: 2}), m.weights, 2, 3)
	for text, weights := range map[string][]int64{"no way was found": {2, 2, 2}, `"1" weighs 9`: {1, 9, 1}} {
		_, err := socialhash.Partition(t.Context(), model{weights: weights}.build(), socialhash.Config{Groups: 2})
		testenv.ErrorHas(t, err, "nothing fits", text)
	}
}

func TestPrevious(t *testing.T) {
	for _, isLog := range []bool{false, true} {
		m := planted(isLog, 4000, 80, 21_000)
		w := m.build()
		m.links = m.links[:20_000]
		old := partition(m.build(), socialhash.Config{Groups: 8})
		for _, objective := range objectives {
			if n := moved(partition(w, socialhash.Config{Groups: 8, Previous: old, Objective: objective}), old); n > 80 {
				t.Errorf("%d objects moved", n)
			}
		}
		testenv.Equal(t, "moves under a cap of 0", moved(partition(w, socialhash.Config{Groups: 8, Previous: old, MaxMoved: new(0.0)}), old), 0)

		grown, fresh := partition(w, socialhash.Config{Groups: 10, Previous: old}), partition(w, socialhash.Config{Groups: 10})
		if n, got, want := moved(grown, old), w.Score(grown).Fanout, w.Score(fresh).Fanout; n > 880 || got > 1.25*want {
			t.Errorf("two more groups moved %d objects, for a fanout of %v against %v", n, got, want)
		}
		_, err := socialhash.Partition(t.Context(), w, socialhash.Config{Groups: 10, Previous: old, MaxMoved: new(0.05)})
		testenv.ErrorHas(t, err, "too many objects must move", "the cap allows 200")

		for move := range partition(planted(isLog, 2000, 5, 9000).build(), socialhash.Config{Groups: 8, Previous: old, MaxMoved: new(1.0)}).Moves(old) {
			if testenv.Must(strconv.Atoi(move.Key)) >= 2000 {
				t.Fatalf("an absent object moved: %+v", move)
			}
		}
	}
}

func TestCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := socialhash.Partition(ctx, planted(true, 2000, 4, 5000).build(), socialhash.Config{Groups: 4})
	testenv.Equal(t, "error", err, context.Canceled)
}

func TestBuilderRefusals(t *testing.T) {
	for text, fill := range map[string]func(*socialhash.Builder){
		"no objects":  func(*socialhash.Builder) {},
		"no object 7": func(b *socialhash.Builder) { b.AddEdge(b.Object("a"), 7, 1) },
		"no query 3":  func(b *socialhash.Builder) { b.AddRead(3, b.Object("a")) },
		"weight -1":   func(b *socialhash.Builder) { b.AddQuery(-1, b.Object("a")) },
		"all 0":       func(b *socialhash.Builder) { b.SetWeight(b.Object("a"), 0) },
		"only one of": func(b *socialhash.Builder) { b.AddQuery(1, b.Object("a")); b.AddEdge(0, 0, 1) },
	} {
		var b socialhash.Builder
		fill(&b)
		_, err := b.Build()
		testenv.ErrorHas(t, err, text)
	}
}
