package neardup

import (
	"slices"

	"github.com/hashloom/hashloom/shingle"
)

// An Outcome is what one bucket says of a document in one round. Of a
// document's outcomes the least holds.
type Outcome int

// The outcomes.
const (
	Drop       Outcome = iota // it matches a kept document
	Wait                      // it depends on an undecided one
	KeepCapped                // as Keep, but some kept documents were past the limit
	Keep
)

// A Verdict is an outcome and, for Drop, the document that was matched.
type Verdict struct {
	Outcome    Outcome
	Kept       int64
	Similarity float64
}

// A Bucket applies the rule of [Corpus.Dedup] to documents that share a key, so
// that buckets can be on different machines.
//
// In a round, each bucket is given its documents that are not dropped, in order.
// Each round decides at least the first undecided document, and usually most. The
// documents kept in the end are those that Dedup keeps.
type Bucket struct {
	sketcher *Sketcher
	members  []member // the first that may be kept
	count    int      // of all that may be kept
	unsure   bool     // whether one of the members is undecided

	hashes []uint64
	set    shingle.Set
}

type member struct {
	profile
	document int64
	kept     bool
}

// NewBucket returns an empty bucket for the sketches of s.
func (s *Sketcher) NewBucket() *Bucket { return &Bucket{sketcher: s} }

// Reset empties the bucket for another key.
func (b *Bucket) Reset() { b.members, b.count, b.unsure = b.members[:0], 0, false }

// AddKept takes a document that an earlier round has kept.
func (b *Bucket) AddKept(document int64, profile []byte) error {
	summary, shingles, err := b.sketcher.split(profile)
	if err == nil {
		b.add(document, summary, shingles, true)
	}
	return err
}

// Judge takes an undecided document.
func (b *Bucket) Judge(document int64, profile []byte) (Verdict, error) {
	summary, shingles, err := b.sketcher.split(profile)
	if err != nil {
		return Verdict{}, err
	}
	verdict := b.judge(summary, shingles)
	if verdict.Outcome != Drop {
		b.add(document, summary, shingles, false)
	}
	return verdict, nil
}

func (b *Bucket) judge(summary, shingles []byte) Verdict {
	b.hashes = b.hashes[:0]
	for _, m := range b.members {
		if !b.sketcher.scheme.close(summary, m.summary) {
			continue
		}
		if len(b.hashes) == 0 {
			b.hashes = readWords(b.hashes, shingles)
			b.set.Reset(b.hashes)
		}
		if similarity := b.set.Jaccard(m.shingles, b.sketcher.config.Threshold); similarity > 0 && m.kept {
			return Verdict{Drop, m.document, similarity}
		} else if similarity > 0 {
			return Verdict{Outcome: Wait}
		}
	}
	switch {
	case b.count == len(b.members):
		return Verdict{Outcome: Keep}
	case b.unsure: // if a member is dropped, another moves up within the limit
		return Verdict{Outcome: Wait}
	}
	return Verdict{Outcome: KeepCapped}
}

func (b *Bucket) add(document int64, summary, shingles []byte, kept bool) {
	if b.count++; b.count <= b.sketcher.config.BucketLimit {
		b.members = append(b.members, member{profile{slices.Clone(summary), readWords(nil, shingles)}, document, kept})
		b.unsure = b.unsure || !kept
	}
}
