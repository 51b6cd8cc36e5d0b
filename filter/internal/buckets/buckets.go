// Package buckets collects hashes, sorted into buckets by their top bits, so that
// any number of them can be worked through in pieces that fit the cache.
package buckets

import (
	"context"
	"slices"

	"github.com/hashloom/hashloom/hashtable"
	"github.com/hashloom/hashloom/internal/parallel"
	"github.com/hashloom/hashloom/internal/spool"
	"github.com/hashloom/hashloom/internal/view"
)

// Count is the number of buckets.
const Count = 1 << bucketBits

const (
	bucketBits  = 10
	chunkHashes = 2048
	fewHashes   = 128 // past this a bucket gets a whole chunk, which leaves less garbage than growing
)

// A Set holds hashes with their repeats, in eight bytes each.
type Set struct {
	open   [Count][]uint64 // what does not yet fill a chunk
	chunks [Count][]int64  // offsets in the spool
	spool  *spool.Spool
}

// New returns a set that spills into dir, or stays in memory if dir is "".
func New(dir string) *Set { return &Set{spool: spool.New(dir)} }

// Close drops the hashes.
func (s *Set) Close() {
	s.spool.Close()
	*s = Set{spool: s.spool}
}

// Add adds hashes.
func (s *Set) Add(hashes []uint64) error {
	for _, hash := range hashes {
		bucket := hash >> (64 - bucketBits)
		open := &s.open[bucket]
		if len(*open) == fewHashes {
			*open = slices.Grow(*open, chunkHashes-fewHashes)
		}
		if *open = append(*open, hash); len(*open) == chunkHashes {
			s.chunks[bucket] = append(s.chunks[bucket], s.spool.Size())
			if _, err := s.spool.Write(view.Memory(*open)); err != nil {
				return err
			}
			*open = (*open)[:0]
		}
	}
	return nil
}

// A Reader is the working memory of one goroutine that reads buckets.
type Reader struct {
	chunk [chunkHashes]uint64
	seen  *hashtable.Map[uint64, struct{}]
}

// Each calls visit with the hashes of a bucket, some at a time.
func (r *Reader) Each(s *Set, bucket int, visit func([]uint64)) error {
	for _, offset := range s.chunks[bucket] {
		if _, err := s.spool.ReadAt(view.Memory(r.chunk[:]), offset); err != nil {
			return err
		}
		visit(r.chunk[:])
	}
	visit(s.open[bucket])
	return nil
}

// collect leaves the distinct hashes of a bucket in r.seen.
func (r *Reader) collect(s *Set, bucket int) error {
	if r.seen == nil {
		r.seen = hashtable.NewMap[uint64, struct{}](0)
	}
	r.seen.Clear()
	return r.Each(s, bucket, func(hashes []uint64) {
		for _, hash := range hashes {
			r.seen.Put(hash, struct{}{})
		}
	})
}

// AppendDistinct appends the hashes of a bucket without repeats. The census spares
// it the search for them where there are none.
func (r *Reader) AppendDistinct(to []uint64, s *Set, census *Census, bucket int) ([]uint64, error) {
	if census[bucket] == len(s.open[bucket])+chunkHashes*len(s.chunks[bucket]) {
		err := r.Each(s, bucket, func(hashes []uint64) { to = append(to, hashes...) })
		return to, err
	}
	err := r.collect(s, bucket)
	return slices.AppendSeq(to, r.seen.Keys()), err
}

// A Census is the number of distinct hashes in each bucket.
type Census [Count]int

// Sum returns the number of distinct hashes in a run of buckets.
func (c *Census) Sum(first, count int) (sum uint64) {
	for _, n := range c[first : first+count] {
		sum += uint64(n)
	}
	return sum
}

// Census counts the distinct hashes.
func (s *Set) Census(ctx context.Context) (*Census, error) {
	census := new(Census)
	return census, parallel.WithScratch(ctx, Count, func(r *Reader, bucket int) error {
		err := r.collect(s, bucket)
		census[bucket] = r.seen.Len()
		return err
	})
}
