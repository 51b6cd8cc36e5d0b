package container

import (
	"errors"
	"fmt"
	"os"

	"github.com/edsrzf/mmap-go"
)

// A File is a checked file, mapped into memory. Its sections may be written to:
// the changes stay in this process.
type File struct {
	Contents
	mapping mmap.MMap
}

// Open maps the file at path and checks it, which reads it once. The file may be
// replaced by renaming while it is open, but not written in place.
func (f Format) Open(path string) (*File, error) {
	source, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer source.Close() //nolint:errcheck // it is only read
	info, err := source.Stat()
	if err != nil {
		return nil, err
	}
	file := new(File)
	switch {
	case !info.Mode().IsRegular():
		err = fmt.Errorf("a %s must be a regular file", f.Name)
	case info.Size() > 0:
		file.mapping, err = mmap.Map(source, mmap.COPY, 0)
	}
	if err == nil {
		file.Contents, err = f.Parse(file.mapping)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), file.Close())
	}
	return file, nil
}

// Close unmaps the file, after which its sections must not be used. A second
// call does nothing.
func (f *File) Close() error {
	if f.mapping == nil {
		return nil
	}
	return f.mapping.Unmap()
}
