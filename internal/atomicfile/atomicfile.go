// Package atomicfile writes files that appear whole or not at all.
package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
)

// A File is written beside its destination and takes that name on Commit.
// Devices and pipes cannot be replaced, and are written directly.
type File struct {
	file        *os.File
	path        string // as the caller gave it, for errors
	destination string // empty if written directly
	remove      func()

	written, sent int64 // bytes, and those on their way to the disk
}

const writebackBytes = 1 << 20

// Create starts a file that will replace path, keeping its permissions. A
// symbolic link is followed.
func Create(path string) (*File, error) {
	destination := path
	info, err := os.Stat(path)
	switch {
	case err == nil && (!info.Mode().IsRegular() || namesDescriptor(path)):
		flag := os.O_WRONLY
		if info.Mode().IsRegular() { // as when the shell has opened it with >>
			flag |= os.O_APPEND
		}
		file, err := os.OpenFile(path, flag, 0)
		return &File{file: file, path: path}, err
	case err == nil:
		if destination, err = filepath.EvalSymlinks(path); err != nil {
			return nil, err
		}
	case !errors.Is(err, fs.ErrNotExist):
		return nil, err
	}

	f := &File{path: path, destination: destination}
	f.remove, err = stage(filepath.Dir(destination), func(temporary string) (err error) {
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

func namesDescriptor(path string) bool {
	dir := filepath.Dir(path)
	return path == "/dev/stdout" || path == "/dev/stderr" || dir == "/dev/fd" || dir == "/proc/self/fd"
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
func (f *File) Commit() error { return CommitAll(f) }

// CommitAll syncs all the files, and only then puts them in place.
func CommitAll(files ...*File) error {
	for _, f := range files {
		defer f.Discard()
	}
	for _, f := range files {
		if f.destination != "" {
			if err := f.file.Sync(); err != nil {
				return f.named(err)
			}
		}
		if err := f.file.Close(); err != nil {
			return f.named(err)
		}
	}
	// An interrupt waits, so that it cannot leave half of the files replaced.
	pendingMu.Lock()
	defer pendingMu.Unlock()
	for _, f := range files {
		if f.destination == "" {
			continue
		}
		if err := atomic.ReplaceFile(f.file.Name(), f.destination); err != nil {
			return f.named(err)
		}
		syncDir(filepath.Dir(f.destination))
	}
	return nil
}

// Discard drops what was written. It does nothing after Commit.
func (f *File) Discard() {
	_ = f.file.Close()
	if f.destination != "" {
		f.remove()
	}
}

// named makes an error speak of the destination, not of the temporary file.
func (f *File) named(err error) error { return renamed(err, f.path) }

func renamed(err error, path string) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return &fs.PathError{Op: pathErr.Op, Path: path, Err: pathErr.Err}
	}
	if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		return &fs.PathError{Op: linkErr.Op, Path: path, Err: linkErr.Err}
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
