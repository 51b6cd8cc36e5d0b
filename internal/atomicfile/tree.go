package atomicfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// A Tree is a new folder, which appears with all its files or not at all.
type Tree struct {
	path, staging string
	remove        func()
}

// CreateTree starts a folder. It replaces nothing but an empty one.
func CreateTree(path string) (*Tree, error) {
	if entries, err := os.ReadDir(path); len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is in the way; name a new or empty folder", path)
	}
	t := &Tree{path: filepath.Clean(path)}
	var err error
	t.remove, err = stage(filepath.Dir(t.path), func(staging string) error {
		t.staging = staging
		return os.Mkdir(staging, 0o777)
	})
	return t, renamed(err, path)
}

// Copy copies the file at source, with its permissions, to name within the tree.
func (t *Tree) Copy(name, source string) error {
	from, err := os.Open(source)
	if err != nil {
		return err
	}
	defer from.Close() //nolint:errcheck // it is only read
	info, err := from.Stat()
	if err != nil {
		return err
	}
	to, err := t.create(filepath.Join(t.staging, name), info.Mode().Perm())
	if err != nil {
		return renamed(err, filepath.Join(t.path, name))
	}
	size, err := io.Copy(to, from)
	startWriteback(to, 0, size)
	return renamed(cmp.Or(err, to.Close()), filepath.Join(t.path, name))
}

func (t *Tree) create(path string, mode fs.FileMode) (*os.File, error) {
	// The lock keeps Abandon from racing with the creation of a file.
	pendingMu.Lock()
	defer pendingMu.Unlock()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode|0o200)
}

// Commit syncs the folder and puts it in place.
func (t *Tree) Commit() error {
	defer t.Discard()
	err := filepath.WalkDir(t.staging, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			syncDir(path)
			return err
		}
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(file.Sync(), file.Close())
	})
	if err != nil {
		return renamed(err, t.path)
	}
	// An interrupt waits, so that it cannot empty the folder as it is put in place.
	pendingMu.Lock()
	defer pendingMu.Unlock()
	if info, err := os.Lstat(t.path); err == nil && info.IsDir() {
		// This fails unless the folder is empty, and then so does the renaming.
		_, _ = os.Chmod(t.staging, info.Mode().Perm()), os.Remove(t.path)
	}
	if err := os.Rename(t.staging, t.path); err != nil {
		return renamed(err, t.path)
	}
	syncDir(filepath.Dir(t.path))
	return nil
}

// Discard drops what was written. It does nothing after Commit.
func (t *Tree) Discard() { t.remove() }
