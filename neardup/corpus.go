package neardup

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/hashloom/hashloom/internal/spool"
	"github.com/hashloom/hashloom/internal/view"
)

// MaxDocuments is the limit on the documents of a [Corpus] or an [Index].
const MaxDocuments = math.MaxInt32

var errFull = fmt.Errorf("there are more documents than the limit of %d", MaxDocuments)

// How Config.Memory is shared out, in 32nds. The rest is room for the garbage collector.
const (
	textShare    = 4
	summaryShare = 3
	keyShare     = 3
	sieveShare   = 2
	countShare   = 4
	memberShare  = 2
	bucketShare  = 4
	cacheShare   = 3
)

func (c *Config) share(parts int64) int64 { return c.Memory / 32 * parts }

// A Corpus is a sequence of documents, numbered from 0. It keeps a copy of each
// text and about 320 bytes more, on disk once they pass the budget.
type Corpus struct {
	sketcher  *Sketcher
	pending   *Batch // from Add
	texts     *spool.List
	summaries *spool.Spool // each with the key of its tokens after it
	keys      *keyColumns
}

// NewCorpus returns an empty corpus, which must be closed.
func NewCorpus(config Config) (*Corpus, error) {
	sketcher, err := NewSketcher(config)
	if err != nil {
		return nil, err
	}
	config = sketcher.config
	c := &Corpus{
		sketcher:  sketcher,
		texts:     spool.NewList(config.TempDir, config.share(textShare)),
		summaries: spool.NewWithin(config.TempDir, config.share(summaryShare)),
		keys:      newKeyColumns(sketcher.columns(), spool.NewWithin(config.TempDir, config.share(keyShare))),
	}
	c.pending = c.NewBatch()
	return c, nil
}

// Close drops the documents and any temporary files.
func (c *Corpus) Close() {
	c.texts.Close()
	c.summaries.Close()
	c.keys.full.Close()
}

// Len returns the number of documents.
func (c *Corpus) Len() int { return c.texts.Len() + c.pending.texts.Len() }

// Add adds a document. To use several cores, fill a [Batch] on each. After an
// error the corpus can only be closed.
func (c *Corpus) Add(text string) error {
	const enough = 256 << 10
	if c.pending.Add(text); len(c.pending.texts.Data)+len(c.pending.summaries) < enough {
		return nil
	}
	return c.store(c.pending)
}

// AddBytes is [Corpus.Add] for bytes.
func (c *Corpus) AddBytes(text []byte) error { return c.Add(view.String(text)) }

// AddBatch adds the documents of a batch, and empties it for use again.
func (c *Corpus) AddBatch(b *Batch) error {
	if err := c.store(c.pending); err != nil {
		return err
	}
	return c.store(b)
}

func (c *Corpus) store(b *Batch) error {
	if c.texts.Len() > MaxDocuments-b.texts.Len() {
		return errFull
	}
	if err := c.texts.Append(&b.texts); err != nil {
		return err
	}
	if _, err := c.summaries.Write(b.summaries); err != nil {
		return err
	}
	err := c.keys.append(b.keys)
	b.texts.Reset()
	b.keys, b.summaries = b.keys[:0], b.summaries[:0]
	return err
}

// A Batch holds documents on their way into a corpus. Adding to it is most of
// the work, and each goroutine can have its own.
type Batch struct {
	sketcher  *Sketcher
	texts     spool.Items
	keys      []uint64
	summaries []byte
}

// NewBatch returns an empty batch for this corpus. It may be called concurrently.
func (c *Corpus) NewBatch() *Batch { return &Batch{sketcher: c.sketcher.Clone()} }

// Add adds a document.
func (b *Batch) Add(text string) {
	b.texts.Add(view.Bytes(text))
	identity := len(b.keys) + identityColumn
	b.keys, b.summaries = b.sketcher.summarize(b.keys, b.summaries, text)
	b.summaries = binary.LittleEndian.AppendUint64(b.summaries, b.keys[identity])
}

// AddBytes is [Batch.Add] for bytes.
func (b *Batch) AddBytes(text []byte) { b.Add(view.String(text)) }
