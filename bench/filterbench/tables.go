package filterbench

import (
	"runtime"
	"sync"
	"time"

	"github.com/cockroachdb/swiss"

	"github.com/hashloom/hashloom/bench/harness"
	"github.com/hashloom/hashloom/hashtable"
	"github.com/hashloom/hashloom/internal/view"
)

func integers(first, count int) []uint64 {
	keys := make([]uint64, count)
	for i := range keys {
		keys[i] = uint64(first+i) * 0x2545f4914f6cdd1d
	}
	return keys
}

// A contest is three maps of the same keys, and those keys in another order.
type contest[K comparable] struct {
	ours             *hashtable.Map[K, int]
	builtIn          map[K]int
	swiss            *swiss.Map[K, int]
	keys, hits, gaps []K
}

func newContest[K comparable](n int, generate func(first, count int) []K) *contest[K] {
	c := &contest[K]{keys: generate(0, n), gaps: generate(n, n), swiss: swiss.New[K, int](n)}
	c.hits = shuffled(c.keys)
	c.oursFill()
	c.builtInFill()
	for i, key := range c.keys {
		c.swiss.Put(key, i)
	}
	return c
}

func (c *contest[K]) oursFill() {
	c.ours = hashtable.NewMap[K, int](len(c.keys))
	for i, key := range c.keys {
		c.ours.Put(key, i)
	}
}

func (c *contest[K]) builtInFill() {
	c.builtIn = make(map[K]int, len(c.keys))
	for i, key := range c.keys {
		c.builtIn[key] = i
	}
}

func (c *contest[K]) oursGet(keys []K) (sum int) {
	for _, key := range keys {
		value, _ := c.ours.Get(key)
		sum += value
	}
	return sum
}

func (c *contest[K]) builtInGet(keys []K) (sum int) {
	for _, key := range keys {
		sum += c.builtIn[key]
	}
	return sum
}

func (c *contest[K]) swissGet(keys []K) (sum int) {
	for _, key := range keys {
		value, _ := c.swiss.Get(key)
		sum += value
	}
	return sum
}

// A classicPool is a built-in map and a slice.
type classicPool[K comparable] struct {
	places map[K]int
	keys   []K
}

func (p *classicPool[K]) insert(key K) {
	if _, has := p.places[key]; !has {
		p.places[key], p.keys = len(p.keys), append(p.keys, key)
	}
}

func (p *classicPool[K]) delete(key K) {
	if hole, has := p.places[key]; has {
		last := p.keys[len(p.keys)-1]
		p.keys[hole], p.places[last], p.keys = last, hole, p.keys[:len(p.keys)-1]
		delete(p.places, key)
	}
}

func tables[K comparable](s *harness.Suite, name string, n int, generate func(first, count int) []K) {
	get := sync.OnceValue(func() *contest[K] { return newContest(n, generate) })
	if row := "Map batch hit, " + name; s.Wants(row) {
		c, values := get(), make([]int, batch)
		s.Race(row, func() harness.Loop {
			return inBatches(c.hits, func(keys []K, found []bool) { c.ours.GetBatch(keys, values, found) })
		}, harness.Peer{Name: "cockroachdb/swiss", Target: 2 * view.Bit[float64](n > 1000), Loop: func() harness.Loop { return harness.Over(c.hits, c.swissGet) }})
	}
	s.Race("Map hit, "+name, func() harness.Loop { return harness.Over(get().hits, get().oursGet) },
		harness.Peer{Name: "built-in", Target: 1, Loop: func() harness.Loop { return harness.Over(get().hits, get().builtInGet) }})
	s.Race("Map miss, "+name, func() harness.Loop { return harness.Over(get().gaps, get().oursGet) },
		harness.Peer{Name: "built-in", Target: 1, Loop: func() harness.Loop { return harness.Over(get().gaps, get().builtInGet) }})

	rounds := s.Size(max(3, 1_000_000/n), 1)
	if put, del := "Map put, "+name, "Map delete, "+name; s.Wants(put) || s.Wants(del) {
		c := get()
		times := inTurn(rounds, n, c.oursFill, c.builtInFill, func() {
			for _, key := range c.hits {
				c.ours.Delete(key)
			}
		}, func() {
			for _, key := range c.hits {
				delete(c.builtIn, key)
			}
		})
		s.Compare(put, harness.Nanoseconds, times[0], "built-in", times[1], 1)
		s.Compare(del, harness.Nanoseconds, times[2], "built-in", times[3], 1)
	}
	if insert, del := "Pool insert, "+name, "Pool delete, "+name; s.Wants(insert) || s.Wants(del) {
		times := pools(rounds, generate(0, n))
		s.Compare(insert, harness.Nanoseconds, times[0], "map and slice", times[1], 2)
		s.Compare(del, harness.Nanoseconds, times[2], "map and slice", times[3], 2)
	}
}

// pools times filling each pool from empty, and then emptying it in another order.
func pools[K comparable](rounds int, keys []K) []float64 {
	var ours *hashtable.Pool[K]
	var theirs *classicPool[K]
	mixed := shuffled(keys)
	return inTurn(rounds, len(keys), func() {
		ours = hashtable.NewPool[K]()
		for _, key := range keys {
			ours.Insert(key)
		}
	}, func() {
		theirs = &classicPool[K]{places: map[K]int{}}
		for _, key := range keys {
			theirs.insert(key)
		}
	}, func() {
		for _, key := range mixed {
			ours.Delete(key)
		}
	}, func() {
		for _, key := range mixed {
			theirs.delete(key)
		}
	})
}

// inTurn runs steps that depend on each other, round after round, and returns the
// median nanoseconds of each for one of its n keys.
func inTurn(rounds, n int, steps ...func()) []float64 {
	laps, medians := make([][]float64, len(steps)), make([]float64, len(steps))
	for range rounds {
		for i, step := range steps {
			if n > 1000 {
				runtime.GC() // nobody pays for another's garbage
			}
			start := time.Now()
			step()
			laps[i] = append(laps[i], float64(time.Since(start))/float64(n))
		}
	}
	for i := range steps {
		medians[i] = harness.Median(laps[i])
	}
	return medians
}
