// Package filelock lets one process at a time update a file by copy. The lock is
// on a sidecar, FILE.lock, because the file itself is replaced.
package filelock

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/hashloom/hashloom/internal/atomicfile"
)

const retryDelay = 5 * time.Millisecond

// With waits for the lock of path, and holds it for the length of a call to
// update. The file need not exist. Devices and pipes are not locked.
func With(ctx context.Context, path string, update func() error) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return update()
	}
	sidecar := path + ".lock"
	if target, err := filepath.EvalSymlinks(path); err == nil {
		sidecar = target + ".lock"
	}
	lock, err := acquire(ctx, sidecar)
	if err != nil {
		return fmt.Errorf("locking %s: %w", path, err)
	}
	release := atomicfile.Guard(func() {
		// A sidecar with content is somebody else's file. One that stays blocks nobody.
		if info, err := lock.Stat(); err == nil && info.Size() == 0 {
			_ = os.Remove(sidecar)
		}
		_ = lock.Unlock()
	})
	defer release()
	return update()
}

func acquire(ctx context.Context, sidecar string) (*flock.Flock, error) {
	for {
		lock := flock.New(sidecar, flock.SetPermissions(0o666))
		if _, err := lock.TryLockContext(ctx, retryDelay); err != nil {
			return nil, err
		}
		held, err := lock.Stat()
		if named, missing := os.Stat(sidecar); err == nil && missing == nil && os.SameFile(held, named) {
			return lock, nil
		}
		// The last holder removed the sidecar after it was opened here.
		if _ = lock.Unlock(); err != nil {
			return nil, err
		}
	}
}
