package chunk

import (
	"cmp"
	"context"
	"io"
	"iter"
	"slices"
)

// A Survey says how much of some files is duplicate.
type Survey struct {
	Bytes, UniqueBytes   int64
	Chunks, UniqueChunks int64
	// Overlaps accounts for every duplicate byte once, the largest overlap first.
	Overlaps []Overlap
}

// An Overlap is the bytes of a file that repeat chunks first seen in Source, which
// is an earlier file or the same one. Files are numbered from 0.
type Overlap struct {
	File, Source int
	Bytes        int64
}

// Survey reads the files in turn, each to its end before it asks for the next. It
// takes about 100 bytes of memory for each distinct chunk.
func (c *Chunker) Survey(ctx context.Context, files iter.Seq2[io.Reader, error]) (*Survey, error) {
	var s Survey
	sources, overlaps := map[Digest]int{}, map[[2]int]int64{}
	err := c.listAll(ctx, files, func(file int, entry Entry) error {
		length := int64(entry.Length)
		s.Chunks, s.Bytes = s.Chunks+1, s.Bytes+length
		if source, seen := sources[entry.Digest]; seen {
			overlaps[[2]int{file, source}] += length
		} else {
			sources[entry.Digest] = file
			s.UniqueChunks, s.UniqueBytes = s.UniqueChunks+1, s.UniqueBytes+length
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for pair, bytes := range overlaps {
		s.Overlaps = append(s.Overlaps, Overlap{pair[0], pair[1], bytes})
	}
	slices.SortFunc(s.Overlaps, func(a, b Overlap) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.File, b.File), cmp.Compare(a.Source, b.Source))
	})
	return &s, nil
}

// A Range is a run of bytes that two streams share, with its offset in each.
type Range struct {
	A, B, Length int64
}

// Common returns the ranges of b that a has too, in their order in b. A range is
// made of whole chunks, so the equal bytes may reach up to a few chunks further
// on either side. It takes about 150 bytes of memory for each chunk of a.
func (c *Chunker) Common(ctx context.Context, a, b io.Reader) ([]Range, error) {
	var entries []Entry
	first := map[Digest]int{}
	err := c.List(ctx, a, func(entry Entry) error {
		if _, seen := first[entry.Digest]; !seen {
			first[entry.Digest] = len(entries)
		}
		entries = append(entries, entry)
		return nil
	})
	if err != nil {
		return nil, err
	}
	var ranges []Range
	next := len(entries) // the chunk of a that would carry the last range on
	err = c.List(ctx, b, func(entry Entry) error {
		if next < len(entries) && entries[next].Digest == entry.Digest {
			ranges[len(ranges)-1].Length += int64(entry.Length)
			next++
		} else if i, shared := first[entry.Digest]; shared {
			ranges, next = append(ranges, Range{entries[i].Offset, entry.Offset, int64(entry.Length)}), i+1
		} else {
			next = len(entries)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return ranges, nil
}
