package neardup

import (
	"context"
	"slices"

	"github.com/hashloom/hashloom/internal/spool"
)

// A Pair is two documents by their numbers, with their exact similarity.
type Pair struct {
	Earlier, Later int
	Similarity     float64
}

// Stats sums a removal up.
type Stats struct {
	Documents, Dropped int
	// Capped counts the documents that were kept without being compared with all
	// the kept ones in their buckets. Some of them may be near duplicates.
	Capped int
}

// Pairs calls visit with each pair of near duplicates, in order of the later
// document and then of the earlier. There are n(n-1)/2 among n copies of a page.
func (c *Corpus) Pairs(ctx context.Context, visit func(Pair) error) error {
	return c.sweep(ctx, MaxDocuments, false, func(s *sweep) error {
		for _, earlier := range s.candidates() {
			similarity, err := s.verifier.compare(s.document, int(earlier))
			if err == nil && similarity > 0 {
				err = visit(Pair{int(earlier), s.document, similarity})
			}
			if err != nil {
				return err
			}
		}
		s.enter()
		return nil
	})
}

// Dedup goes through the documents in order, and drops one if it is a near
// duplicate of one that is kept. It calls drop with each, as the later of a pair
// whose earlier is the first such kept document.
func (c *Corpus) Dedup(ctx context.Context, drop func(Pair) error) (Stats, error) {
	stats := Stats{Documents: c.Len()}
	err := c.sweep(ctx, c.sketcher.config.BucketLimit, true, func(s *sweep) error {
		for _, kept := range s.candidates() {
			similarity, err := s.verifier.compare(s.document, int(kept))
			if err != nil {
				return err
			}
			if similarity > 0 {
				stats.Dropped++
				s.passOn(kept)
				return drop(Pair{int(kept), s.document, similarity})
			}
		}
		if s.enter() {
			stats.Capped++
		}
		return nil
	})
	return stats, err
}

// A sweep visits the documents that share a bucket, in order. A bucket's first
// word counts the documents that have entered it, and the next list them.
type sweep struct {
	limit    int
	words    *spool.Words
	verifier *verifier

	document    int
	buckets     []int64
	hasIdentity bool // whether the first bucket is of documents with the same tokens
	others      []uint32
}

func (c *Corpus) sweep(ctx context.Context, limit int, collapse bool, visit func(*sweep) error) error {
	if err := c.store(c.pending); err != nil {
		return err
	}
	g := newGrouper(c, limit, collapse)
	defer g.members.Close()
	for column := range c.keys.columns {
		if err := g.group(ctx, column); err != nil {
			return err
		}
	}
	g.seen, g.repeated, g.counts = nil, nil, nil

	config := &c.sketcher.config
	words := spool.NewWords(config.TempDir, min(config.share(bucketShare), 8*g.words))
	defer words.Close()
	s := &sweep{limit: limit, words: words, verifier: newVerifier(c), document: -1}
	for {
		if err := s.next(g.runs); err != nil || s.document == MaxDocuments {
			return err
		}
		err := visit(s)
		for _, failure := range [...]error{words.Err(), err, ctx.Err()} {
			if failure != nil {
				return failure
			}
		}
	}
}

func (s *sweep) next(runs []*run) error {
	s.document, s.buckets, s.hasIdentity = MaxDocuments, s.buckets[:0], false
	for _, r := range runs {
		s.document = min(s.document, r.document)
	}
	for _, r := range runs {
		if r.document == s.document {
			s.buckets, s.hasIdentity = append(s.buckets, r.bucket), s.hasIdentity || r.column == identityColumn
			if err := r.advance(); err != nil {
				return err
			}
		}
	}
	return nil
}

// candidates returns the documents that the buckets list, in order.
func (s *sweep) candidates() []uint32 {
	s.others = s.others[:0]
	for _, bucket := range s.buckets {
		for i := range min(int64(s.words.Get(bucket)), int64(s.limit)) {
			s.others = append(s.others, s.words.Get(bucket+1+i))
		}
	}
	if s.words.Err() != nil {
		return nil
	}
	slices.Sort(s.others)
	return slices.Compact(s.others)
}

// enter lists the document in its buckets, and reports whether one of them had
// already left a document out.
func (s *sweep) enter() (capped bool) {
	for _, bucket := range s.buckets {
		capped = s.list(bucket, uint32(s.document)) > s.limit || capped
	}
	return capped
}

// passOn lets later copies of a dropped document meet the one that it was dropped for.
func (s *sweep) passOn(kept uint32) {
	if s.hasIdentity && s.words.Get(s.buckets[0]) == 0 {
		s.list(s.buckets[0], kept)
	}
}

func (s *sweep) list(bucket int64, document uint32) (before int) {
	count := s.words.Get(bucket)
	if s.words.Set(bucket, count+1); int(count) < s.limit {
		s.words.Set(bucket+1+int64(count), document)
	}
	return int(count)
}
