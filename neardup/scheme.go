package neardup

import (
	"encoding/binary"

	"github.com/hashloom/hashloom/internal/mixhash"
	"github.com/hashloom/hashloom/minhash"
	"github.com/hashloom/hashloom/simhash"
)

const signatureSize = minhash.DefaultSize

// A scheme proposes pairs: those that share the key of a band, and whose
// summaries are close.
type scheme interface {
	bands() int
	summarySize() int
	// sketch appends the keys and the summary of the tokens that s holds.
	sketch(s *Sketcher, keys []uint64, summary []byte) ([]uint64, []byte)
	close(a, b []byte) bool
}

type minHashScheme struct {
	hasher  *minhash.Hasher
	banding minhash.Banding
}

func newMinHashScheme(banding minhash.Banding) (scheme, error) {
	hasher, err := minhash.New(minhash.Config{Size: signatureSize})
	return &minHashScheme{hasher, banding}, err
}

func (m *minHashScheme) bands() int { return m.banding.Bands }

func (*minHashScheme) summarySize() int { return signatureSize }

func (m *minHashScheme) sketch(s *Sketcher, keys []uint64, summary []byte) ([]uint64, []byte) {
	s.signature = m.hasher.Sign(s.signature, s.shingles)
	return m.banding.AppendKeys(keys, s.signature), s.signature.AppendCompact(summary)
}

func (m *minHashScheme) close(a, b []byte) bool {
	return minhash.Agreement(a, b) >= m.banding.Agreement
}

// A simHashScheme takes many fingerprints of a document's distinct words, and half of
// one is a band. One alone has too few bits to keep buckets small in a large corpus, and
// with words weighed by their counts all texts of a language look alike.
type simHashScheme struct {
	bandMask uint32
	distance int // over the fingerprints of a summary
}

const fingerprints, summaryFingerprints = 14, 4

// newSimHashScheme lets about one band in six agree for a pair at the threshold.
func newSimHashScheme(threshold float64) scheme {
	bandBits := max(4, int(40*threshold)-10)
	return &simHashScheme{bandMask: 1<<bandBits - 1, distance: 160 - int(128*threshold)}
}

func (*simHashScheme) bands() int { return 2 * fingerprints }

func (*simHashScheme) summarySize() int { return 8 * summaryFingerprints }

func (m *simHashScheme) sketch(s *Sketcher, keys []uint64, summary []byte) ([]uint64, []byte) {
	s.set.Reset(s.tokens)
	words := s.tokens[:len(s.set.Members())]
	for i := range uint64(fingerprints) {
		for j, token := range s.set.Members() {
			words[j] = mixhash.SplitMixAt(token, i)
		}
		fingerprint := uint64(simhash.Of(words))
		for half, bits := range [2]uint32{uint32(fingerprint), uint32(fingerprint >> 32)} {
			keys = append(keys, mixhash.SplitMixAt(uint64(bits&m.bandMask), 2*i+uint64(half)))
		}
		if i < summaryFingerprints {
			summary = binary.LittleEndian.AppendUint64(summary, fingerprint)
		}
	}
	return keys, summary
}

func (m *simHashScheme) close(a, b []byte) bool {
	distance := 0
	for i := range summaryFingerprints {
		distance += simhash.Distance(simhash.Fingerprint(word(a, i)), simhash.Fingerprint(word(b, i)))
	}
	return distance <= m.distance
}
