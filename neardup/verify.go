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

	later   int
	summary []byte
	set     shingle.Set
	hasSet  bool

	earlier map[int]*profile
	room    int64

	text    []byte
	hashes  []uint64
	scratch shingle.Set
}

func newVerifier(c *Corpus) *verifier {
	return &verifier{corpus: c, later: -1, summary: make([]byte, c.sketcher.scheme.summarySize())}
}

// compare returns the similarity, or 0 if it is below the threshold. It is
// fastest for many calls in a row with one later document.
func (v *verifier) compare(later, earlier int) (float64, error) {
	if later != v.later {
		v.later, v.hasSet = later, false
		if err := v.readSummary(v.summary, later); err != nil {
			return 0, err
		}
	}
	other, err := v.profileOf(earlier)
	if err != nil || !v.corpus.sketcher.scheme.close(v.summary, other.summary) {
		return 0, err
	}
	if !v.hasSet {
		if err := v.readSet(&v.set, later); err != nil {
			return 0, err
		}
		v.hasSet = true
	}
	if other.shingles == nil {
		if err := v.readSet(&v.scratch, earlier); err != nil {
			return 0, err
		}
		other.shingles = slices.Clone(v.scratch.Members())
		v.room -= 8 * int64(len(other.shingles))
	}
	return v.set.Jaccard(other.shingles, v.corpus.sketcher.config.Threshold), nil
}

func (v *verifier) profileOf(document int) (*profile, error) {
	const overhead = 96
	if v.room <= 0 {
		v.earlier, v.room = map[int]*profile{}, v.corpus.sketcher.config.share(cacheShare)
	}
	if p, known := v.earlier[document]; known {
		return p, nil
	}
	p := &profile{summary: make([]byte, len(v.summary))}
	v.earlier[document], v.room = p, v.room-overhead-int64(len(p.summary))
	return p, v.readSummary(p.summary, document)
}

func (v *verifier) readSummary(summary []byte, document int) error {
	_, err := v.corpus.summaries.ReadAt(summary, int64(document)*int64(len(summary)))
	return err
}

func (v *verifier) readSet(set *shingle.Set, document int) (err error) {
	if v.text, err = v.corpus.texts.Read(v.text, document); err == nil {
		v.hashes = v.corpus.sketcher.shingler.Append(v.hashes[:0], view.String(v.text))
		set.Reset(v.hashes)
	}
	return err
}
