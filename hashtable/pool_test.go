package hashtable_test

import (
	"maps"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/hashloom/hashloom/hashtable"
	"github.com/hashloom/hashloom/internal/testenv"
)

func TestPoolAgreesWithTheBuiltInMap(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		p, want := hashtable.NewPool[int](), map[int]bool{}
		for _, key := range rapid.SliceOfN(rapid.IntRange(-20, 20), 50, 300).Draw(t, "inserts, or deletes if negative") {
			if key >= 0 {
				testenv.Equal(t, "inserted", p.Insert(key), !want[key])
				want[key] = true
			} else {
				testenv.Equal(t, "deleted", p.Delete(^key), want[^key])
				delete(want, ^key)
			}
			pick, ok := p.Random()
			testenv.Equal(t, "pick", [2]bool{ok, want[pick] && p.Has(pick)}, [2]bool{len(want) > 0, len(want) > 0})
			testenv.Equal(t, "keys", slices.Sorted(p.All()), slices.Sorted(maps.Keys(want)))
		}
	})
}

func seededPool(n int) *hashtable.Pool[[2]int] {
	p := hashtable.NewPool[[2]int]()
	p.Seed(1)
	for i := range 10 * n {
		p.Insert([2]int{i})
	}
	for i := n; i < 10*n; i++ {
		p.Delete([2]int{i})
	}
	return p
}

func TestPicksAreUniformAndRepeatable(t *testing.T) {
	const each = 200
	for _, n := range []int{2, 1000} {
		p, twin, counts := seededPool(n), seededPool(n), make([]float64, n)
		for range each * n {
			key, _ := p.Random()
			if other, _ := twin.Random(); other != key {
				t.Fatalf("one seed gave %v and %v", key, other)
			}
			counts[key[0]]++
		}
		var chiSquared float64
		for _, count := range counts {
			chiSquared += (count - each) * (count - each) / each
		}
		if freedom := float64(n - 1); math.Abs(chiSquared-freedom) > 5*math.Sqrt(2*freedom) {
			t.Errorf("chi-squared is %.1f for %d keys", chiSquared, n)
		}
	}
}

func TestPoolMayChangeWhileIterated(t *testing.T) {
	p, produced := hashtable.NewPool[int](), map[int]bool{}
	for key := range 1000 {
		p.Insert(key)
	}
	for key := range p.All() {
		testenv.Equal(t, "its twin or itself came before", produced[key/2], false)
		produced[key/2] = true
		p.Delete(key ^ 1)
	}
	testenv.Equal(t, "keys", len(produced), 500)
}

func TestLargePoolKeepsItsKeysThroughResizes(t *testing.T) {
	const n = 1 << 17
	p := hashtable.NewPool[int]()
	for key := range n {
		p.Insert(key)
	}
	for key := 0; key < n; key += 2 {
		p.Delete(key)
	}
	for key := range n {
		if p.Has(key) != (key%2 == 1) {
			t.Fatalf("the pool is wrong about %d", key)
		}
	}
}
