package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
)

// A Set is many files in one folder, none of which appears before all are
// written. It keeps no file open, so there may be more than the system's limit.
type Set struct {
	dir, staging string
	names        []string

	removeStaging, removeDirs func()
}

// CreateSet starts files of these plain names in dir, which it makes if need be.
// They replace whatever has their names; links are not followed.
func CreateSet(dir string, names []string) (*Set, error) {
	for _, name := range names {
		if info, err := os.Lstat(filepath.Join(dir, name)); err == nil && info.IsDir() {
			return nil, fmt.Errorf("%s is a folder", filepath.Join(dir, name))
		}
	}
	missing := missingDirs(dir)
	s := &Set{dir: dir, names: names}
	s.removeDirs = Guard(func() {
		for _, made := range missing {
			_ = os.Remove(made) // this fails once the files are in it
		}
	})
	var err error
	s.removeStaging, err = stage(dir, func(path string) error {
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return err
		}
		s.staging = path
		return os.Mkdir(path, 0o700)
	})
	if err != nil {
		s.removeDirs()
		return nil, renamed(err, dir)
	}
	return s, nil
}

// missingDirs lists dir and the folders above it as far as they do not exist.
func missingDirs(dir string) (missing []string) {
	for dir = filepath.Clean(dir); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		missing = append(missing, dir)
	}
	return missing
}

// Append adds data to the file with the i-th name.
func (s *Set) Append(i int, data []byte) error {
	return s.use(s.names[i], func(f *os.File) error {
		_, err := f.Write(data)
		return err
	})
}

func (s *Set) use(name string, action func(*os.File) error) error {
	// The lock keeps Abandon from racing with the creation of a file.
	pendingMu.Lock()
	f, err := os.OpenFile(filepath.Join(s.staging, name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	pendingMu.Unlock()
	if err == nil {
		err = errors.Join(action(f), f.Close())
	}
	return renamed(err, filepath.Join(s.dir, name))
}

// Commit syncs the files and puts them in place, with the permissions of any
// that they replace.
func (s *Set) Commit() error {
	defer s.Discard()
	for _, name := range s.names {
		err := s.use(name, func(f *os.File) error {
			if old, err := os.Lstat(filepath.Join(s.dir, name)); err == nil && old.Mode().IsRegular() {
				return errors.Join(f.Chmod(old.Mode().Perm()), f.Sync())
			}
			return f.Sync()
		})
		if err != nil {
			return err
		}
	}
	// An interrupt waits, so that it cannot leave half of the files replaced.
	pendingMu.Lock()
	defer pendingMu.Unlock()
	for _, name := range s.names {
		if err := atomic.ReplaceFile(filepath.Join(s.staging, name), filepath.Join(s.dir, name)); err != nil {
			return renamed(err, filepath.Join(s.dir, name))
		}
	}
	syncDir(s.dir)
	return nil
}

// Discard drops what was written. It does nothing after Commit.
func (s *Set) Discard() {
	s.removeStaging()
	s.removeDirs()
}
