package neardup

import (
	"encoding/binary"

	"github.com/hashloom/hashloom/internal/mixhash"
	"github.com/hashloom/hashloom/minhash"
	"github.com/hashloom/hashloom/shingle"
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

// A simHashScheme cuts fingerprints into distance+2 blocks. Those within the
// distance agree on two of them, so each pair of blocks is a band.
type simHashScheme struct {
	distance int
	masks    []uint64
}

func newSimHashScheme(distance int) scheme {
	blocks := make([]uint64, distance+2)
	for bit := range 64 {
		blocks[bit%len(blocks)] |= 1 << bit
	}
	s := &simHashScheme{distance: distance}
	for i, block := range blocks {
		for _, other := range blocks[:i] {
			s.masks = append(s.masks, block|other)
		}
	}
	return s
}

func (m *simHashScheme) bands() int { return len(m.masks) }

func (*simHashScheme) summarySize() int { return 8 }

func (m *simHashScheme) sketch(s *Sketcher, keys []uint64, summary []byte) ([]uint64, []byte) {
	const lowKey, highKey = 0xa0761d6478bd642f, 0xe7037ed1a0b428db
	fingerprint := uint64(simhash.Of(shingle.Join(s.tokens, 1)))
	for _, mask := range m.masks {
		keys = append(keys, mixhash.Fold(fingerprint&mask^lowKey, mask^highKey))
	}
	return keys, binary.LittleEndian.AppendUint64(summary, fingerprint)
}

func (m *simHashScheme) close(a, b []byte) bool {
	return simhash.Distance(simhash.Fingerprint(binary.LittleEndian.Uint64(a)), simhash.Fingerprint(binary.LittleEndian.Uint64(b))) <= m.distance
}
