package parallel

import (
	"context"
	"io"
)

// WithScratch calls work for each index below n, several at once. Each goroutine
// uses one S again and again. It returns the error of the lowest index that failed.
func WithScratch[S any](ctx context.Context, n int, work func(scratch *S, index int) error) error {
	type job struct {
		scratch S
		index   int
	}
	next := 0
	return Pipeline(ctx, func(j *job) error {
		if next == n {
			return io.EOF
		}
		j.index = next
		next++
		return nil
	}, func(j *job) error { return work(&j.scratch, j.index) }, func(*job) error { return nil })
}
