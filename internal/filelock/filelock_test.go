package filelock_test

import (
	"context"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/hashloom/hashloom/internal/filelock"
	"github.com/hashloom/hashloom/internal/testenv"
)

func TestNoUpdateIsLost(t *testing.T) {
	path := testenv.File(t, "file", "")
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			for range 25 {
				if err := filelock.With(t.Context(), path, func() error {
					return os.WriteFile(path, append(testenv.Must(os.ReadFile(path)), 'x'), 0o600)
				}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	testenv.Equal(t, "updates", len(testenv.Must(os.ReadFile(path))), 200)
}

func TestLinkSharesTheLock(t *testing.T) {
	path := testenv.File(t, "file", "")
	if err := os.Symlink(path, path+"-link"); err != nil {
		t.Skip(err)
	}
	err := filelock.With(t.Context(), path, func() error {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		defer cancel()
		return filelock.With(ctx, path+"-link", func() error { return nil })
	})
	testenv.ErrorHas(t, err, "locking", "deadline")
}
