package hashtable

import (
	"cmp"
	"hash/maphash"
	"iter"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/hashloom/hashloom/internal/cpu"
	"github.com/hashloom/hashloom/internal/testenv"
)

type anyMap[K any] interface {
	Get(K) (int, bool)
	Put(K, int)
	Delete(K) bool
	Len() int
	All() iter.Seq2[K, int]
}

func text(i int) string {
	return strings.Repeat("k", i%90) + strconv.Itoa(i)[:min(i, 1)*len(strconv.Itoa(i))]
}

func same(i int) int { return i }

func equal(a, b int) bool { return a == b }

func fewHashes(_ maphash.Seed, key int) uint64 { return uint64(key % 40) }

// agrees takes a table through phases of filling and emptying, beside a built-in map.
func agrees[K comparable](t *testing.T, most int, create func() anyMap[K], key func(int) K) {
	t.Helper()
	if testing.Short() {
		most /= 10
	}
	testenv.Check(t, func(t *rapid.T) {
		m, want := create(), map[K]int{}
		random, span := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), rapid.IntRange(1, most).Draw(t, "span")
		for _, puts := range []float64{0.9, 0.5, 0, 0.7} {
			for step := range 2 * span {
				k := key(random.IntN(span))
				value, has := want[k]
				if got, ok := m.Get(k); got != value || ok != has {
					t.Fatalf("%v gives %d, %v; want %d, %v", k, got, ok, value, has)
				}
				if random.Float64() < puts {
					m.Put(k, step)
					want[k] = step
				} else if delete(want, k); m.Delete(k) != has {
					t.Fatalf("deleting %v should give %v", k, has)
				}
			}
			if m.Len() != len(want) || !maps.Equal(maps.Collect(m.All()), want) {
				t.Fatalf("the entries differ")
			}
		}
	})
}

func TestTablesAgreeWithTheBuiltInMap(t *testing.T) {
	type pair struct {
		a int8
		b string
	}
	agrees(t, 6000, func() anyMap[int] { return NewMap[int, int](0) }, func(i int) int { return i << 12 })
	agrees(t, 500, func() anyMap[int32] { return NewMap[int32, int](-1) }, func(i int) int32 { return int32(-i) })
	agrees(t, 500, func() anyMap[byte] { return NewMap[byte, int](9) }, func(i int) byte { return byte(i) })
	agrees(t, 3000, func() anyMap[string] { return NewMap[string, int](0) }, text)
	agrees(t, 500, func() anyMap[pair] { return NewMap[pair, int](0) }, func(i int) pair { return pair{int8(i), text(i / 3)} })
	if !reflectiveMaphash {
		agrees(t, 500, func() anyMap[any] { return NewMap[any, int](0) }, func(i int) any { return []any{i, text(i), nil}[i%3] })
	}
	agrees(t, 1000, func() anyMap[int] { return NewFuncMap[int, int](0, fewHashes, equal) }, same)
	agrees(t, 1000, func() anyMap[string] { return NewChained[string, int](0) }, text)
	agrees(t, 1000, func() anyMap[int] { return NewChainedFunc[int, int](0, fewHashes, cmp.Compare) }, same)
}

func batchAgrees[K comparable](t *testing.T, key func(int) K) {
	t.Helper()
	for _, n := range []int{100, 24_000} {
		m, keys := NewMap[K, int](0), make([]K, 2*n)
		for i := range keys {
			if keys[i] = key(i); i < n {
				m.Put(keys[i], i)
			}
		}
		for i := 0; i < n; i += 5 {
			m.Delete(keys[i])
		}
		for range cpu.Paths() {
			values, found := slices.Repeat([]int{-1}, len(keys)), make([]bool, len(keys))
			m.GetBatch(keys, values, found)
			for i, k := range keys {
				if value, ok := m.Get(k); value != values[i] || ok != found[i] {
					t.Fatalf("%v gives %d, %v in a batch", k, values[i], found[i])
				}
			}
			if m.kind != otherKeys || !reflectiveMaphash {
				testenv.NoAllocs(t, "GetBatch", func() { m.GetBatch(keys[:200], values, found) })
			}
		}
	}
}

func TestGetBatch(t *testing.T) {
	batchAgrees(t, same)
	batchAgrees(t, text)
	batchAgrees(t, func(i int) float64 { return float64(i) })
}

func TestMemoryFallsWithTheCount(t *testing.T) {
	n := 1_000_000
	if testing.Short() {
		n /= 10
	}
	m, p, c := NewMap[int, int](n), NewPool[int](), NewChained[int, int](0)
	for i := range n {
		m.Put(i, i)
		p.Insert(i)
		c.Put(i/10, i)
	}
	for i := n / 100; i < n; i++ {
		m.Delete(i)
		p.Delete(i)
		c.Delete(i / 10)
	}
	if most := max(len(m.slots), len(p.places.slots), cap(p.list), 10*len(c.bins)); most > 8*n/100 {
		t.Errorf("%d slots hold %d entries", most, m.Len())
	}
}

func TestChangeWhileIterating(t *testing.T) {
	const n = 10_000
	for _, m := range []anyMap[int]{NewMap[int, int](0), NewFuncMap[int, int](0, maphash.Comparable, equal), NewChainedFunc[int, int](0, fewHashes, cmp.Compare)} {
		for i := range n {
			m.Put(i, 0)
		}
		// Each key deletes its group, and the table shrinks several times on the way.
		groups := 0
		for key, value := range m.All() {
			testenv.Equal(t, "value is current", value, min(groups, 1))
			for i := range n * (1 - min(groups, 1)) {
				m.Put(i, 1)
			}
			for i := range 4 {
				testenv.Equal(t, "was there", m.Delete(key^i), true)
			}
			groups++
		}
		testenv.Equal(t, "groups", groups, n/4)
	}
}

func TestFloatKeys(t *testing.T) {
	m, c, p := NewMap[float64, int](0), NewChained[float64, int](0), NewPool[float64]()
	for _, key := range []float64{0, math.Copysign(0, -1), math.NaN(), math.NaN()} {
		m.Put(key, 1)
		c.Put(key, 1)
		p.Insert(key)
	}
	testenv.Equal(t, "entries", []int{len(slices.Collect(m.Keys())), len(slices.Collect(c.Values())), p.Len()}, []int{3, 2, 1})
	m.Clear()
	testenv.Equal(t, "after Clear", len(slices.Collect(m.Values())), 0)
}

func TestChainedIsLogarithmicWhenAllCollide(t *testing.T) {
	const n = 1 << 14
	comparisons := 0
	c := NewChainedFunc[int, int](0, func(maphash.Seed, int) uint64 { return 7 }, func(a, b int) int {
		comparisons++
		return cmp.Compare(a, b)
	})
	for _, operation := range []func(int){func(i int) { c.Put(i, i) }, func(i int) { c.Get(i) }, func(i int) { c.Delete(i * 7 % n) }} {
		for i := range n {
			comparisons = 0
			if operation(i); comparisons > 3*20 { // three descents of an AVL tree
				t.Fatalf("key %d took %d comparisons", i, comparisons)
			}
		}
	}
	testenv.Equal(t, "entries", c.Len(), 0)
}

func TestTablesAreSeededAtRandom(t *testing.T) {
	order := func() []int {
		m := NewMap[int, int](0)
		for i := range 100 {
			m.Put(i, i)
		}
		return slices.Collect(m.Keys())
	}
	first, second := order(), order()
	testenv.Equal(t, "same order", slices.Equal(first, second), false)
}

func TestSeenAgreesWithTheBuiltInMap(t *testing.T) {
	n := 500_000 // enough for some keys to share all 32 bits of their hashes
	if testing.Short() {
		n /= 10
	}
	random, keys := rand.New(rand.NewPCG(1, 2)), []string{"", strings.Repeat("long", 1<<18)}
	for range n {
		keys = append(keys, text(random.IntN(n)))
	}
	keys = append(keys, keys[:2]...)
	batch, single, want, fresh := NewSeen(), NewSeen(), map[string]bool{}, make([]bool, len(keys))
	batch.AddBatch(keys, fresh)
	for i, key := range keys {
		if fresh[i] == want[key] || single.AddBytes([]byte(key)) == want[key] {
			t.Fatalf("key %d, %.20q, was seen: %v", i, key, want[key])
		}
		want[key] = true
	}
	testenv.Equal(t, "count", batch.Len(), len(want))
}
