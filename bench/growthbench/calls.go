package growthbench

import (
	"context"
	"iter"
	"runtime"
	"time"

	"github.com/hashloom/hashloom/bench/harness"
)

// A subject builds something of size n and times its calls.
type subject struct {
	name, unit   string
	small, large int
	run          func(t *timer, n int)
}

var subjects = []subject{
	{"slots", "nodes", 10, 1000, tables("slots")},
	{"ring", "nodes", 10, 1000, tables("ring")},
	{"rendezvous", "nodes", 10, 1000, tables("rendezvous")},
	{"maglev", "nodes", 10, 1000, tables("maglev")},
	{"ketama", "nodes", 10, 1000, tables("ketama")},
	{"placement", "nodes", 10, 1000, aroundTables},
	{"placement", "keys", 1000, 300e3, traffic},
	{"cluster", "members", 10, 900, service},
	{"socialhash", "edges", 1000, 300e3, partitions},
	{"socialhash", "groups", 100, 1000, balancing},
	{"filter", "keys", 1000, 1e6, filters},
	{"redisfilter", "keys", 1000, 100e3, sharedFilters},
	{"hashtable", "keys", 1000, 300e3, hashtables},
	{"rolling", "bytes", 10e3, 10e6, rollingHashes},
	{"chunk", "bytes", 100e3, 20e6, chunks},
	{"delta", "bytes", 100e3, 20e6, deltas},
	{"shingle", "bytes", 1000, 1e6, shingles},
	{"minhash", "documents", 100, 30e3, minHashes},
	{"simhash", "documents", 100, 30e3, simHashes},
	{"neardup", "documents", 100, 30e3, nearDuplicates},
	{"geohash", "points", 1000, 500e3, places},
}

const callTable = "| call | small | large | 10x | growth | allocated: large | 10x |\n|---|--:|--:|--:|--:|--:|--:|"

// Calls times the library. Calls that only read a field, or wrap another, are left out.
func Calls(s *harness.Suite) {
	for _, subject := range subjects {
		if !s.Wants(subject.name) {
			continue
		}
		sizes := sizes(s, subject.small, subject.large)
		var timers [3]timer
		for i, n := range sizes {
			timers[i] = timer{suite: s, lap: time.Duration(s.Size(30, 0)) * time.Millisecond}
			subject.run(&timers[i], n)
		}
		s.Row(callTable, "**"+subject.name+"**: "+labels(sizes, subject.unit), "", "", "", "", "", "")
		for i, small := range timers[0].costs {
			large, huge := timers[1].costs[i], timers[2].costs[i]
			s.Row(callTable, small.call, harness.Nanoseconds(small.ns), harness.Nanoseconds(large.ns), harness.Nanoseconds(huge.ns),
				harness.Times(huge.ns/large.ns), harness.Bytes(large.bytes), harness.Bytes(huge.bytes))
		}
	}
}

type cost struct {
	call      string
	ns, bytes float64
}

type timer struct {
	suite *harness.Suite
	lap   time.Duration
	costs []cost
}

// measure shares the cost of work among a number of calls.
func measure(call string, calls int, work func()) cost {
	ns, bytes := harness.Cost(work)
	return cost{call, ns / float64(calls), bytes / float64(calls)}
}

// each times calls that change something: one for each i below n.
func (t *timer) each(call string, n int, do func(i int)) {
	runtime.GC()
	t.costs = append(t.costs, measure(call, n, func() {
		for i := range n {
			do(i)
		}
	}))
}

// over times a call that can be repeated, with i going round the numbers below n.
func (t *timer) over(call string, n int, do func(i int)) {
	runtime.GC()
	for calls, i := 1, 0; ; calls *= 4 {
		c := measure(call, calls, func() {
			for range calls {
				if do(i); i == n-1 {
					i = -1
				}
				i++
			}
		})
		if c.ns*float64(calls) >= float64(t.lap) {
			t.costs = append(t.costs, c)
			return
		}
	}
}

// whole times a call that takes all of the input.
func (t *timer) whole(call string, do func()) { t.over(call, 1, func(int) { do() }) }

var ctx = context.Background()

func drain[T any](items iter.Seq[T]) {
	for range items {
		harness.Sink++
	}
}

func drain2[K, V any](items iter.Seq2[K, V]) {
	for range items {
		harness.Sink++
	}
}
