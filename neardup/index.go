package neardup

import (
	"cmp"
	"errors"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/hashloom/hashloom/internal/container"
	"github.com/hashloom/hashloom/shingle"
)

// IndexConfig says what an index counts as a near duplicate. It is stored with
// the index, and the zero value is a good default.
type IndexConfig struct {
	Threshold float64 // 0 means 0.8
	Width     int     // the tokens in a shingle; 0 means 5
}

// A Match is a document of an index, with its exact similarity to a query.
type Match struct {
	ID         string
	Similarity float64
}

// An Index answers whether it has a document like a given one. It holds each
// document's ID and sketch, and not its text: about 330 bytes, and 8 for each
// distinct shingle. Those of a file are mapped, and those added since are in memory.
type Index struct {
	sketcher *Sketcher
	file     *container.File
	stored   records
	added    []records // in pieces, so that growing copies none
	count    int
	postings postings

	sketch     Sketch
	candidates []uint32
	hashes     []uint64
	set        shingle.Set
}

// NewIndex returns an empty index.
func NewIndex(config IndexConfig) (*Index, error) {
	sketcher, err := NewSketcher(Config{Threshold: config.Threshold, Shingle: shingle.Config{Width: config.Width}})
	if err != nil {
		return nil, err
	}
	return &Index{sketcher: sketcher}, nil
}

// Config returns the configuration, with the defaults filled in.
func (ix *Index) Config() IndexConfig {
	return IndexConfig{ix.sketcher.config.Threshold, ix.sketcher.config.Shingle.Width}
}

// Len returns the number of documents.
func (ix *Index) Len() int { return ix.count }

// NewSketcher returns a sketcher for [Index.AddSketch] and [Index.QuerySketch],
// with which most of their work can be done on other goroutines. It may be
// called concurrently.
func (ix *Index) NewSketcher() *Sketcher { return ix.sketcher.Clone() }

// Add adds a document, and reports whether it did: not if the text has no tokens,
// or if the index has the same shingles under the same ID. IDs need not be unique.
func (ix *Index) Add(id, text string) (bool, error) {
	ix.sketcher.Sketch(&ix.sketch, text)
	return ix.AddSketch(id, &ix.sketch)
}

// AddSketch is [Index.Add] for a sketch.
func (ix *Index) AddSketch(id string, sketch *Sketch) (bool, error) {
	if usable, err := ix.check(sketch); !usable {
		return false, err
	}
	own := xxh3.HashStringSeed(id, xxh3.Hash(sketch.Profile))
	ix.candidates = ix.postings.appendDocuments(ix.candidates[:0], []uint64{own}, &ix.postings.firsts, len(sketch.Keys))
	for _, document := range ix.candidates {
		if otherID, profile := ix.record(document); string(otherID) == id && slices.Equal(profile, sketch.Profile) {
			return false, nil
		}
	}
	if ix.count == MaxDocuments {
		return false, errFull
	}
	if (ix.count-ix.stored.len())%pieceLen == 0 {
		ix.added = append(ix.added, nextPiece(ix.added))
	}
	ix.added[len(ix.added)-1].add(id, sketch.Profile)
	ix.postings.add(own, ix.count)
	for _, key := range sketch.Keys[1:] {
		ix.postings.add(key, ix.count)
	}
	ix.count++
	return true, nil
}

func (ix *Index) check(sketch *Sketch) (usable bool, err error) {
	if len(sketch.Keys) == 0 {
		return false, nil
	}
	if _, _, err := ix.sketcher.split(sketch.Profile); err != nil || len(sketch.Keys) != ix.sketcher.columns() {
		return false, errors.New("the sketch was not made for this index")
	}
	return true, nil
}

func (ix *Index) record(document uint32) (id, profile []byte) {
	i := int(document) - ix.stored.len()
	if i < 0 {
		return ix.stored.at(int(document))
	}
	return ix.added[i/pieceLen].at(i % pieceLen)
}

// Query appends the near duplicates of text: the most similar first, and equals
// in the order in which they were added. It first files those added since the last query.
func (ix *Index) Query(dst []Match, text string) []Match {
	ix.sketcher.Sketch(&ix.sketch, text)
	dst, _ = ix.QuerySketch(dst, &ix.sketch) // the sketch is the index's own
	return dst
}

// QuerySketch is [Index.Query] for a sketch.
func (ix *Index) QuerySketch(dst []Match, sketch *Sketch) ([]Match, error) {
	if usable, err := ix.check(sketch); !usable {
		return dst, err
	}
	ix.candidates = ix.postings.appendDocuments(ix.candidates[:0], sketch.Keys[1:], &ix.postings.all, 1)
	slices.Sort(ix.candidates)
	start, hasSet := len(dst), false
	for _, document := range slices.Compact(ix.candidates) {
		id, profile := ix.record(document)
		if !ix.sketcher.scheme.close(sketch.Profile[:signatureSize], profile[:signatureSize]) {
			continue
		}
		if !hasSet {
			ix.hashes, hasSet = readWords(ix.hashes, sketch.Profile[signatureSize:]), true
			ix.set.Reset(ix.hashes)
		}
		ix.hashes = readWords(ix.hashes, profile[signatureSize:])
		if similarity := ix.set.Jaccard(ix.hashes, ix.sketcher.config.Threshold); similarity > 0 {
			dst = append(dst, Match{string(id), similarity})
		}
	}
	slices.SortStableFunc(dst[start:], func(a, b Match) int { return cmp.Compare(b.Similarity, a.Similarity) })
	return dst, nil
}
