// Package parallel spreads work over GOMAXPROCS goroutines in ways whose results
// do not depend on that number.
package parallel

import (
	"context"
	"errors"
	"io"
	"runtime"
	"sync"
)

// Pipeline passes jobs through three stages. Fill runs for one job at a time and
// returns [io.EOF] when there are no more, work runs for several at once, and
// drain runs for one at a time, in the order of filling. Each goroutine uses one
// J again and again, so that is the place for buffers.
//
// It returns the error of the earliest job that failed; all before it are drained.
func Pipeline[J any](ctx context.Context, fill, work, drain func(*J) error) error {
	var (
		filling  sync.Mutex
		ended    bool
		previous = make(chan error, 1) // gives the outcome of all jobs filled so far
		workers  sync.WaitGroup
	)
	previous <- nil
	step := func(job *J) error {
		filling.Lock()
		err := io.EOF
		if !ended {
			if err = ctx.Err(); err == nil {
				err = fill(job)
			}
		}
		ended = err != nil
		turn, outcome := previous, make(chan error, 1)
		previous = outcome
		filling.Unlock()

		if err == nil {
			err = work(job)
		}
		if earlier := <-turn; earlier != nil {
			err = earlier
		} else if err == nil {
			err = drain(job)
		}
		outcome <- err
		return err
	}
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for job := new(J); step(job) == nil; {
				continue
			}
		})
	}
	workers.Wait()
	if err := <-previous; !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}
