package harness

import (
	"runtime"
	"slices"
	"sync"
	"time"
)

// A Loop does n operations and returns something that depends on them all, so
// that the compiler keeps the work.
type Loop func(n int) int

// A Peer is a contender to compare with. Its loop is made only if the row runs.
type Peer struct {
	Name   string
	Target float64 // how many times faster hashloom should be; 0 for no target
	Loop   func() Loop
}

const (
	lapTime  = 25 * time.Millisecond
	raceTime = 1500 * time.Millisecond
	minLaps  = 5
)

// Sink receives the results of loops.
var Sink int

// Race times hashloom and the peers in alternating laps, so that a noisy spell
// slows all alike, and prints the median time of one operation.
func (s *Suite) Race(row string, ours func() Loop, peers ...Peer) {
	if !s.Wants(row) {
		return
	}
	loops := []Loop{ours()}
	for _, peer := range peers {
		loops = append(loops, peer.Loop())
	}
	lengths, laps := make([]int, len(loops)), make([][]float64, len(loops))
	for i, loop := range loops {
		lengths[i] = s.lapLength(loop)
	}
	for start := time.Now(); len(laps[0]) < s.Size(minLaps, 1) || !s.toy && time.Since(start) < raceTime; {
		for i, loop := range loops {
			runtime.GC() // nobody pays for another's garbage
			laps[i] = append(laps[i], float64(lap(loop, lengths[i]))/float64(lengths[i]))
		}
	}
	if len(peers) == 0 {
		s.Figure(row, Nanoseconds, Median(laps[0]))
	}
	for i, peer := range peers {
		s.Compare(row, Nanoseconds, Median(laps[0]), peer.Name, Median(laps[i+1]), peer.Target)
	}
}

func (s *Suite) lapLength(loop Loop) int {
	n := 2
	for !s.toy && lap(loop, n) < lapTime {
		n *= 2
	}
	return n
}

func lap(loop Loop, n int) time.Duration {
	start := time.Now()
	Sink += loop(n)
	return time.Since(start)
}

// OnTwoGoroutines shares the operations between two loops that run at once.
func OnTwoGoroutines(a, b Loop) Loop {
	return func(n int) int {
		var group sync.WaitGroup
		var other int
		group.Go(func() { other = b(n / 2) })
		result := a(n / 2)
		group.Wait()
		return result + other
	}
}

// Repeat makes a Loop of an operation slow enough that a call costs nothing.
func Repeat(operation func()) Loop {
	return func(n int) int {
		for range n {
			operation()
		}
		return n
	}
}

// Median returns the middle value.
func Median(values []float64) float64 {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

// Cost runs work once, and returns its nanoseconds and all the bytes that it allocated.
func Cost(work func()) (ns, bytes float64) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	start := time.Now()
	work()
	ns = float64(time.Since(start))
	runtime.ReadMemStats(&after)
	return ns, float64(after.TotalAlloc - before.TotalAlloc)
}

// HeldBytes returns the heap that build's result keeps alive.
func HeldBytes[T any](build func() T) float64 {
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // the first leaves pooled objects behind
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	before := heap()
	result := build()
	defer runtime.KeepAlive(result)
	return heap() - before
}
