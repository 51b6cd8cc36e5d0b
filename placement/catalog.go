package placement

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"sync/atomic"
	"unicode/utf8"
)

// ErrStaleVersion is in the error of a [Catalog] that refuses to go back.
var ErrStaleVersion = errors.New("stale version")

// A Catalog holds the current tables of a system by name, such as one for each
// actor type or service, under one version that only rises. Reads take no lock.
// The zero value is empty, at version 0.
type Catalog struct {
	current atomic.Pointer[Snapshot]
}

// A Snapshot is the content of a [Catalog] at one version. It is immutable.
type Snapshot struct {
	version uint64
	tables  map[string]*Table
}

var emptySnapshot Snapshot

// Snapshot returns the current content, for reads that must agree with each other.
func (c *Catalog) Snapshot() *Snapshot {
	if s := c.current.Load(); s != nil {
		return s
	}
	return &emptySnapshot
}

// Version returns the current version.
func (c *Catalog) Version() uint64 { return c.Snapshot().version }

// Table returns the current table of that name.
func (c *Catalog) Table(name string) (*Table, bool) { return c.Snapshot().Table(name) }

// Swap replaces all tables and the version in one step. It refuses a version
// below the current one, and other tables under the same one, with
// [ErrStaleVersion]. Several names may share a table.
func (c *Catalog) Swap(version uint64, tables map[string]*Table) error {
	for name, table := range tables {
		switch {
		case !utf8.ValidString(name):
			return fmt.Errorf("the table name %q is not valid UTF-8", name)
		case table == nil:
			return fmt.Errorf("table %q is nil", name)
		}
	}
	next := &Snapshot{version, maps.Clone(tables)}
	for {
		current := c.current.Load()
		switch {
		case current == nil || version > current.version:
			if c.current.CompareAndSwap(current, next) {
				return nil
			}
		case version < current.version:
			return fmt.Errorf("%w: %d is older than %d", ErrStaleVersion, version, current.version)
		case maps.EqualFunc(current.tables, next.tables, (*Table).Equal):
			return nil
		default:
			return fmt.Errorf("%w: %d is in use with other tables", ErrStaleVersion, version)
		}
	}
}

// Version returns the version.
func (s *Snapshot) Version() uint64 { return s.version }

// Table returns the table of that name.
func (s *Snapshot) Table(name string) (*Table, bool) {
	table, found := s.tables[name]
	return table, found
}

// Tables yields the tables in order of name.
func (s *Snapshot) Tables() iter.Seq2[string, *Table] {
	return func(yield func(string, *Table) bool) {
		for _, name := range slices.Sorted(maps.Keys(s.tables)) {
			if !yield(name, s.tables[name]) {
				return
			}
		}
	}
}
