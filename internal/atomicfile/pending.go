package atomicfile

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// pending holds what must be undone if the program ends now, the oldest first.
var (
	pendingMu sync.Mutex
	pending   []*func()
)

// Guard notes a clean-up for [Abandon]. The result runs it and takes it off the
// list; later calls do nothing.
func Guard(cleanUp func()) (release func()) {
	pendingMu.Lock()
	defer pendingMu.Unlock()
	return guardLocked(cleanUp)
}

func guardLocked(cleanUp func()) (release func()) {
	pending = append(pending, &cleanUp)
	return func() {
		pendingMu.Lock()
		defer pendingMu.Unlock()
		if i := slices.Index(pending, &cleanUp); i >= 0 {
			pending = slices.Delete(pending, i, i+1)
			cleanUp()
		}
	}
}

// stage has create make something under a new hidden name in dir, and guards its removal.
func stage(dir string, create func(path string) error) (remove func(), err error) {
	path := filepath.Join(dir, ".hashloom-"+rand.Text())
	pendingMu.Lock()
	defer pendingMu.Unlock()
	if err := create(path); err != nil {
		return nil, err
	}
	return guardLocked(func() { _ = os.RemoveAll(path) }), nil
}

// Abandon removes all that is not committed, for a program about to exit. Later
// calls into the package block.
func Abandon() {
	pendingMu.Lock()
	for _, cleanUp := range slices.Backward(pending) {
		(*cleanUp)()
	}
}
