package neardup

import (
	"slices"

	"github.com/hashloom/hashloom/internal/view"
	"github.com/hashloom/hashloom/shingle"
)

// A verifier compares documents of a corpus exactly. It reads a text only if the
// summaries are close, and remembers what it has read for as long as there is room.
type verifier struct {
	corpus *Corpus

	byNumber  map[int]*content
	bySummary map[string]*content
	room      int64

	laterNumber int
	later       *content
	inSet       *content // whose shingles the set holds
	set         shingle.Set

	summary, text []byte
	hashes        []uint64
	scratch       shingle.Set
}

// A content stands for all the documents with the same tokens, which are known
// by the hash of these and by their whole summary.
type content struct {
	profile  // the shingles are nil until they are needed
	document int

	comparedWith *content
	similarity   float64
}

func newVerifier(c *Corpus) *verifier {
	return &verifier{corpus: c, laterNumber: -1, summary: make([]byte, c.sketcher.scheme.summarySize()+8)}
}

// compare returns the similarity, or 0 if it is below the threshold. It is
// fastest for many calls in a row with one later document.
func (v *verifier) compare(later, earlier int) (_ float64, err error) {
	if later != v.laterNumber {
		if v.later, err = v.contentOf(later); err != nil {
			return 0, err
		}
		v.laterNumber = later
	}
	other, err := v.contentOf(earlier)
	switch {
	case err != nil:
		return 0, err
	case other == v.later:
		return 1, nil
	case other.comparedWith == v.later:
		return other.similarity, nil
	case !v.corpus.sketcher.scheme.close(v.later.summary, other.summary):
		return 0, nil
	}
	if v.inSet != v.later {
		if v.inSet = v.later; v.later.shingles != nil {
			v.set.Reset(v.later.shingles)
		} else if err := v.read(v.later, &v.set); err != nil {
			return 0, err
		}
	}
	if other.shingles == nil {
		if err := v.read(other, &v.scratch); err != nil {
			return 0, err
		}
	}
	other.comparedWith, other.similarity = v.later, v.set.Jaccard(other.shingles, v.corpus.sketcher.config.Threshold)
	return other.similarity, nil
}

func (v *verifier) contentOf(document int) (*content, error) {
	const bytesPerNumber, bytesPerContent = 40, 160
	if v.room <= 0 {
		for _, c := range v.bySummary {
			c.comparedWith = nil // or one that is still in use would hold on to the others
		}
		v.byNumber, v.bySummary = map[int]*content{}, map[string]*content{}
		v.room = v.corpus.sketcher.config.share(cacheShare)
	}
	if c, known := v.byNumber[document]; known {
		return c, nil
	}
	if _, err := v.corpus.summaries.ReadAt(v.summary, int64(document)*int64(len(v.summary))); err != nil {
		return nil, err
	}
	c, known := v.bySummary[string(v.summary)]
	if !known {
		summary := slices.Clone(v.summary)
		c = &content{profile: profile{summary: summary[:len(summary)-8]}, document: document}
		v.bySummary[view.String(summary)], v.room = c, v.room-bytesPerContent-int64(len(summary))
	}
	v.byNumber[document], v.room = c, v.room-bytesPerNumber
	return c, nil
}

// read finds the shingles of c, and leaves them in set too.
func (v *verifier) read(c *content, set *shingle.Set) (err error) {
	if v.text, err = v.corpus.texts.Read(v.text, c.document); err != nil {
		return err
	}
	v.hashes = v.corpus.sketcher.shingler.Append(v.hashes[:0], view.String(v.text))
	set.Reset(v.hashes)
	c.shingles = slices.Clone(set.Members())
	v.room -= 8 * int64(len(c.shingles))
	return nil
}
