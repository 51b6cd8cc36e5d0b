package neardup

import (
	"bufio"
	"context"
	"encoding/binary"
	"io"
	"math/bits"

	"github.com/hashloom/hashloom/hashtable"
	"github.com/hashloom/hashloom/internal/memory"
	"github.com/hashloom/hashloom/internal/spool"
)

// A grouper finds the buckets that have more than one document, a band at a
// time. It sets words aside for each, and lists their members in order.
type grouper struct {
	keys     *keyColumns
	limit    int // the most documents that a bucket has words for
	maxKeys  int // how many can be counted at once
	collapse bool

	sieve  sieve
	counts *hashtable.Map[uint64, int64] // a bucket's size, and later ^ its first word
	copies []uint64                      // a bit for each document with the tokens of an earlier one
	words  int64

	members *spool.Spool
	runs    []*run
}

const (
	bytesPerCount = 64 // with the room that the map needs to grow
	memberSize    = 4 + 8
)

func newGrouper(c *Corpus, limit int, collapse bool) *grouper {
	config, n := &c.sketcher.config, c.Len()
	return &grouper{
		keys: c.keys, limit: limit, collapse: collapse,
		maxKeys: int(config.share(countShare) / bytesPerCount),
		sieve:   memory.Make[uint64](1 + int(min(int64(n)/2, config.share(sieveShare)/8))),
		counts:  hashtable.NewMap[uint64, int64](0),
		copies:  make([]uint64, n/64+1),
		members: spool.NewWithin(config.TempDir, config.share(memberShare)),
	}
}

func (g *grouper) group(ctx context.Context, column int) error {
	clear(g.sieve)
	repeats := 0
	err := g.keys.scan(ctx, column, func(first int, keys []uint64) {
		g.hideCopies(column, first, keys)
		repeats += g.sieve.add(keys)
	})
	// Where the keys that may repeat are too many, they are taken a part at a time.
	parts := (repeats + g.maxKeys - 1) / g.maxKeys
	for part := 0; part < parts && err == nil; part++ {
		err = g.groupPart(ctx, column, part, parts)
	}
	return err
}

// hideCopies leaves copies in no bucket but that of their tokens.
func (g *grouper) hideCopies(column, first int, keys []uint64) {
	if column == identityColumn {
		return
	}
	for at := first / 64; at*64 < first+len(keys); at++ {
		for copies := g.copies[at]; copies != 0; copies &= copies - 1 {
			if i := at*64 + bits.TrailingZeros64(copies) - first; uint(i) < uint(len(keys)) {
				keys[i] = noKey
			}
		}
	}
}

const identityColumn = 0

func (g *grouper) groupPart(ctx context.Context, column, part, parts int) error {
	suspects := make([]uint16, blockLen+1)
	eachSuspect := func(visit func(document int, key uint64)) error {
		return g.keys.scan(ctx, column, func(first int, keys []uint64) {
			g.hideCopies(column, first, keys)
			for _, i := range g.sieve.repeated(suspects, keys) {
				if key := keys[i]; key != noKey && int(key>>16&0xffff)*parts>>16 == part {
					visit(first+int(i), key)
				}
			}
		})
	}
	g.counts.Clear()
	err := eachSuspect(func(_ int, key uint64) {
		size, _ := g.counts.Get(key)
		g.counts.Put(key, size+1)
	})
	if err != nil {
		return err
	}
	start, out := g.members.Size(), bufio.NewWriterSize(g.members, 32<<10)
	err = eachSuspect(func(document int, key uint64) {
		state, _ := g.counts.Get(key)
		switch {
		case state == 1:
			return
		case state > 1:
			state, g.words = ^g.words, g.words+1+min(state, int64(g.limit))
			g.counts.Put(key, state)
		case column == identityColumn && g.collapse:
			g.copies[document/64] |= 1 << (document % 64)
		}
		out.Write(binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint32(out.AvailableBuffer(), uint32(document)), uint64(^state)))
	})
	if err != nil {
		return err
	}
	if err := out.Flush(); err != nil {
		return err
	}
	r := &run{column: column, source: io.NewSectionReader(g.members, start, g.members.Size()-start)}
	g.runs = append(g.runs, r)
	return r.advance()
}

// A sieve tells most keys that come once from those that repeat. A key has two
// bits in the low half of a word, and the same two in the high half once it
// seems to have come again.
type sieve []uint64

func (s sieve) place(key uint64) (*uint64, uint64) {
	at, _ := bits.Mul64(key, uint64(len(s)))
	return &s[at], 1<<(key&31) | 1<<(key>>5&31)
}

// add returns how many of the keys newly seem to repeat.
func (s sieve) add(keys []uint64) (repeats int) {
	for _, key := range keys {
		word, mask := s.place(key)
		before := *word
		again := (mask&^before - 1) >> 63
		after := before | mask | again*mask<<32
		*word = after
		repeats += min(1, int((before^after)>>32))
	}
	return repeats
}

// repeated returns the places of the keys that may repeat, in the memory of places.
func (s sieve) repeated(places []uint16, keys []uint64) []uint16 {
	n := 0
	for i, key := range keys {
		word, mask := s.place(key)
		places[n] = uint16(i)
		n += int((mask&^(*word>>32) - 1) >> 63) // no branch, so that the reads overlap
	}
	return places[:n]
}

// A run reads some members of one column's buckets, in order of document.
type run struct {
	column   int
	document int // MaxDocuments at the end
	bucket   int64

	source *io.SectionReader
	buffer [256 * memberSize]byte
	unread []byte
}

func (r *run) advance() error {
	if len(r.unread) == 0 {
		n, err := r.source.Read(r.buffer[:])
		if err != nil && err != io.EOF {
			return err
		}
		if r.unread = r.buffer[:n]; n == 0 {
			r.document = MaxDocuments
			return nil
		}
	}
	r.document, r.bucket = int(binary.LittleEndian.Uint32(r.unread)), int64(binary.LittleEndian.Uint64(r.unread[4:]))
	r.unread = r.unread[memberSize:]
	return nil
}
