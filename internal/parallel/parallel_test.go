package parallel_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"testing"

	"github.com/hashloom/hashloom/internal/parallel"
	"github.com/hashloom/hashloom/internal/testenv"
)

// count drains the numbers below 500, unless the stage fails on those from 300.
func count(ctx context.Context, failing string) (drained int, err error) {
	fail := func(stage string, n int) error {
		if stage == failing && n >= 300 {
			return fmt.Errorf("%s %d", stage, n)
		}
		return nil
	}
	next := 0
	err = parallel.Pipeline(ctx,
		func(job *int) error {
			if *job, next = next, next+1; *job == 500 {
				return io.EOF
			}
			return fail("fill", *job)
		},
		func(job *int) error {
			runtime.Gosched()
			return fail("work", *job)
		},
		func(job *int) error {
			if *job != drained {
				return errors.New("out of order")
			}
			if err := fail("drain", *job); err != nil {
				return err
			}
			drained++
			return nil
		})
	return drained, err
}

func TestPipeline(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, threads := range []int{1, 2, 7} {
		runtime.GOMAXPROCS(threads)
		testenv.Equal(t, "drained", testenv.Must(count(t.Context(), "")), 500)
		for _, stage := range []string{"fill", "work", "drain"} {
			drained, err := count(t.Context(), stage)
			testenv.ErrorHas(t, err, stage+" 300")
			testenv.Equal(t, "drained before the error", drained, 300)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := count(ctx, "")
	testenv.Equal(t, "cancelled", errors.Is(err, context.Canceled), true)
}
