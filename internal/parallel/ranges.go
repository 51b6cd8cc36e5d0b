package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Ranges cuts the indexes below n into runs of grain, and calls work for each
// run, on at most workers goroutines. No two calls at once have the same worker
// number, so it can pick memory that outlasts the loop.
func Ranges(workers, n, grain int, work func(worker, start, end int)) {
	var (
		taken  atomic.Int64
		others sync.WaitGroup
	)
	run := func(worker int) {
		for {
			start := int(taken.Add(int64(grain))) - grain
			if start >= n {
				return
			}
			work(worker, start, min(start+grain, n))
		}
	}
	for worker := 1; worker < workers && worker*grain < n; worker++ {
		others.Go(func() { run(worker) })
	}
	run(0)
	others.Wait()
}

// Workers returns the number of goroutines that can run at once.
func Workers() int { return runtime.GOMAXPROCS(0) }
