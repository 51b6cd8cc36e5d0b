// Package atomicfile writes files that appear whole or not at all.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/natefinch/atomic"
)

// A File is written beside its destination and takes that name on Commit.
// Devices and pipes cannot be replaced, and are written directly.
type File struct {
	file        *os.File
	path        string // as the caller gave it, for errors
	destination string // empty if written directly

	written, sent int64 // bytes, and those on their way to the disk
}

const writebackBytes = 1 << 20

// Create starts a file that will replace path, keeping its permissions. A
// symbolic link is followed.
func Create(path string) (*File, error) {
	destination := path
	info, err := os.Stat(path)
	switch {
	case err == nil && !info.Mode().IsRegular():
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		return &File{file: file, path: path}, err
	case err == nil:
		if destination, err = filepath.EvalSymlinks(path); err != nil {
			return nil, err
		}
	case !errors.Is(err, fs.ErrNotExist):
		return nil, err
	}

	f := &File{path: path, destination: destination}
	err = track(filepath.Dir(destination), func(temporary string) (err error) {
		mode := fs.FileMode(0o666)
		if info != nil {
			mode = info.Mode().Perm()
		}
		f.file, err = os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
		return err
	})
	if err == nil && info != nil {
		// The umask may have cleared bits that the old file had.
		if err = f.file.Chmod(info.Mode().Perm()); err != nil {
			f.Discard()
		}
	}
	return f, f.named(err)
}

func (f *File) Write(p []byte) (int, error) {
	n, err := f.file.Write(p)
	if f.written += int64(n); f.destination != "" && f.written-f.sent >= writebackBytes {
		end := f.written - f.written%writebackBytes // whole pages only
		startWriteback(f.file, f.sent, end-f.sent)
		f.sent = end
	}
	return n, f.named(err)
}

// Commit syncs the file and puts it in place.
func (f *File) Commit() error {
	if f.destination == "" {
		return f.file.Close()
	}
	defer f.Discard()
	if err := errors.Join(f.named(f.file.Sync()), f.named(f.file.Close())); err != nil {
		return err
	}
	if err := atomic.ReplaceFile(f.file.Name(), f.destination); err != nil {
		return err
	}
	syncDir(filepath.Dir(f.destination))
	return nil
}

// Discard drops what was written. It does nothing after Commit.
func (f *File) Discard() {
	_ = f.file.Close()
	if f.destination != "" {
		forget(f.file.Name())
	}
}

// named makes an error speak of the destination, not of the temporary file.
func (f *File) named(err error) error { return renamed(err, f.path) }

func renamed(err error, path string) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return &fs.PathError{Op: pathErr.Op, Path: path, Err: pathErr.Err}
	}
	return err
}

// WriteFile replaces the file at path with data.
func WriteFile(path string, data []byte) error {
	f, err := Create(path)
	if err != nil {
		return err
	}
	defer f.Discard()
	if _, err := f.Write(data); err != nil {
		return err
	}
	return f.Commit()
}

// syncDir makes a rename last. Not every system can sync a folder, and the file
// is whole either way.
func syncDir(path string) {
	if dir, err := os.Open(path); err == nil {
		_ = dir.Sync()
		_ = dir.Close()
	}
}

var (
	pendingMu sync.Mutex
	pending   = map[string]bool{}
)

// track has create make something under a new hidden name in dir, and notes it
// for Abandon.
func track(dir string, create func(path string) error) error {
	path := filepath.Join(dir, ".hashloom-"+rand.Text())
	pendingMu.Lock()
	defer pendingMu.Unlock()
	err := create(path)
	if err == nil {
		pending[path] = true
	}
	return err
}

func forget(path string) {
	pendingMu.Lock()
	defer pendingMu.Unlock()
	_ = os.RemoveAll(path)
	delete(pending, path)
}

// Abandon removes all that is not committed, for a program about to exit. Later
// calls into the package block.
func Abandon() {
	pendingMu.Lock()
	for path := range pending {
		_ = os.RemoveAll(path)
	}
}
