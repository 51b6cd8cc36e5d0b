package spool

import (
	"encoding/binary"
	"io"

	"github.com/hashloom/hashloom/internal/memory"
)

// Items are byte strings, one after the other. An item is made by appending to
// Data and calling End.
type Items struct {
	Data []byte
	ends []int
}

// End closes the item that has been appended to Data.
func (s *Items) End() { s.ends = append(s.ends, len(s.Data)) }

// Add appends a whole item.
func (s *Items) Add(item []byte) {
	s.Data = append(memory.Grow(s.Data, len(item)), item...)
	s.End()
}

// Len returns the number of items.
func (s *Items) Len() int { return len(s.ends) }

// At returns item i.
func (s *Items) At(i int) []byte {
	if i == 0 {
		return s.Data[:s.ends[0]]
	}
	return s.Data[s.ends[i-1]:s.ends[i]]
}

// Reset drops the items and keeps their memory.
func (s *Items) Reset() { s.Data, s.ends = s.Data[:0], s.ends[:0] }

// A List is a spool of byte strings, which are found by their numbers.
type List struct {
	data, ends *Spool
	buffer     []byte
}

// NewList returns a list that holds at most this many bytes in memory, and spills into dir.
func NewList(dir string, bytes int64) *List {
	return &List{data: NewWithin(dir, bytes-bytes/4), ends: NewWithin(dir, bytes/4)}
}

// Append adds the items.
func (l *List) Append(items *Items) error {
	l.buffer = l.buffer[:0]
	for _, end := range items.ends {
		l.buffer = binary.LittleEndian.AppendUint64(l.buffer, uint64(l.data.size)+uint64(end))
	}
	if _, err := l.data.Write(items.Data); err != nil {
		return err
	}
	_, err := l.ends.Write(l.buffer)
	return err
}

// Len returns the number of items.
func (l *List) Len() int { return int(l.ends.size / 8) }

func (l *List) start(i int) (int64, error) {
	if i == 0 {
		return 0, nil
	}
	var end [8]byte
	_, err := l.ends.ReadAt(end[:], 8*int64(i-1))
	return int64(binary.LittleEndian.Uint64(end[:])), err
}

// Range returns a reader of the items from first up to end, joined.
func (l *List) Range(first, end int) (*io.SectionReader, error) {
	from, err := l.start(first)
	if err != nil {
		return nil, err
	}
	to, err := l.start(end)
	return io.NewSectionReader(l.data, from, to-from), err
}

// Read returns item i in the memory of buffer.
func (l *List) Read(buffer []byte, i int) ([]byte, error) {
	item, err := l.Range(i, i+1)
	if err != nil {
		return nil, err
	}
	buffer = memory.Grow(buffer[:0], int(item.Size()))[:item.Size()]
	_, err = io.ReadFull(item, buffer)
	return buffer, err
}

// Close drops the items.
func (l *List) Close() {
	l.data.Close()
	l.ends.Close()
}
