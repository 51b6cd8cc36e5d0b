package filter

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashloom/hashloom/internal/atomicfile"
	"github.com/hashloom/hashloom/internal/container"
	"github.com/hashloom/hashloom/internal/filelock"
)

// A File is a filter mapped from a file, so that processes share one copy of it.
// Keys added to its Filter stay in this process; [Update] changes the file.
type File struct {
	// Filter is a *Bloom, *Scalable or *Fuse. It must not be used after Close.
	Filter
	file *container.File
}

// Open maps the file at path. It reads it once, to refuse one that is damaged,
// cut or not a filter.
func Open(path string) (*File, error) {
	file, err := format.Open(path)
	if err != nil {
		return nil, err
	}
	f, err := decode(file.Sections)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), file.Close())
	}
	return &File{f, file}, nil
}

// Close releases the file.
func (f *File) Close() error { return f.file.Close() }

// Save writes a filter to path, where it appears whole or not at all. It waits
// for any [Update] of that file to end.
func Save(ctx context.Context, path string, f Filter) error {
	return filelock.With(ctx, path, func() error { return replace(path, f, func() error { return nil }) })
}

// Update opens the filter at path, lets change alter it, and replaces the file
// with the result. Updates of one file, from any process, take turns. The file
// stays as it was if change fails or the process dies.
func Update(ctx context.Context, path string, change func(Filter) error) error {
	return filelock.With(ctx, path, func() error {
		file, err := Open(path)
		if err != nil {
			return err
		}
		defer file.Close() //nolint:errcheck // replace has reported on that, or there is another error
		if err := change(file.Filter); err != nil {
			return err
		}
		return replace(path, file.Filter, file.Close) // Windows cannot replace a mapped file
	})
}

func replace(path string, f Filter, written func() error) error {
	out, err := atomicfile.Create(path)
	if err != nil {
		return err
	}
	defer out.Discard()
	if _, err := f.WriteTo(out); err != nil {
		return err
	}
	if err := written(); err != nil {
		return err
	}
	return out.Commit()
}
