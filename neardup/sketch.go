package neardup

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/hashloom/hashloom/internal/view"
	"github.com/hashloom/hashloom/minhash"
	"github.com/hashloom/hashloom/shingle"
)

// A Sketch is all that is needed of a document to find and check its matches.
type Sketch struct {
	// Keys name the document's buckets. The first holds only documents with the
	// same tokens. A document without tokens has no keys.
	Keys []uint64
	// Profile is what documents are compared by. It is the same on every machine.
	Profile []byte
}

// A Sketcher turns texts into sketches.
type Sketcher struct {
	config   Config
	scheme   scheme
	shingler *shingle.Shingler

	tokens, shingles []uint64
	signature        minhash.Signature
	set              shingle.Set
}

// NewSketcher returns a sketcher, or an error for a bad config.
func NewSketcher(config Config) (*Sketcher, error) {
	scheme, err := config.complete()
	if err != nil {
		return nil, err
	}
	shingler, err := shingle.New(config.Shingle)
	if err != nil {
		return nil, err
	}
	return &Sketcher{config: config, scheme: scheme, shingler: shingler}, nil
}

// Clone returns a sketcher of the same configuration for another goroutine. It
// may be called concurrently.
func (s *Sketcher) Clone() *Sketcher {
	return &Sketcher{config: s.config, scheme: s.scheme, shingler: s.shingler.Clone()}
}

// Sketch makes dst the sketch of text, and reuses its memory.
func (s *Sketcher) Sketch(dst *Sketch, text string) {
	if dst.Keys, dst.Profile = s.summarize(dst.Keys[:0], dst.Profile[:0], text); len(s.shingles) == 0 {
		dst.Keys, dst.Profile = dst.Keys[:0], dst.Profile[:0]
		return
	}
	s.set.Reset(s.shingles)
	dst.Profile = appendWords(dst.Profile, s.set.Members())
}

// noKey stands in all the columns of a document without tokens.
const noKey = 0

// columns returns the number of a document's keys.
func (s *Sketcher) columns() int { return 1 + s.scheme.bands() }

// summarize appends the keys and the summary of text.
func (s *Sketcher) summarize(keys []uint64, summary []byte, text string) ([]uint64, []byte) {
	s.shingles = s.shingler.AppendTokens(s.shingles[:0], text)
	if s.config.Method == SimHash {
		s.tokens = append(s.tokens[:0], s.shingles...)
	}
	if s.shingles = shingle.Join(s.shingles, s.config.Shingle.Width); len(s.shingles) == 0 {
		return append(keys, make([]uint64, s.columns())...), append(summary, make([]byte, s.scheme.summarySize())...)
	}
	return s.scheme.sketch(s, append(keys, xxh3.Hash(view.Memory(s.shingles))), summary)
}

// A profile is a summary and the distinct shingles, as Sketch.Profile encodes them.
type profile struct {
	summary  []byte
	shingles []uint64
}

var errProfile = errors.New("the profile is damaged, or of another method")

// split returns the parts of an encoded profile.
func (s *Sketcher) split(encoded []byte) (summary, shingles []byte, err error) {
	size := s.scheme.summarySize()
	if len(encoded) <= size || (len(encoded)-size)%8 != 0 {
		return nil, nil, errProfile
	}
	return encoded[:size], encoded[size:], nil
}

func appendWords(dst []byte, words []uint64) []byte {
	dst = slices.Grow(dst, 8*len(words))
	for _, word := range words {
		dst = binary.LittleEndian.AppendUint64(dst, word)
	}
	return dst
}

// readWords returns the numbers in bytes, in the memory of dst.
func readWords(dst []uint64, bytes []byte) []uint64 {
	dst = slices.Grow(dst[:0], len(bytes)/8)[:len(bytes)/8]
	for i := range dst {
		dst[i] = word(bytes, i)
	}
	return dst
}

func word(bytes []byte, i int) uint64 { return binary.LittleEndian.Uint64(bytes[8*i:]) }
