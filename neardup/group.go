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

	seen, repeated sieve
	counts         *hashtable.Map[uint64, int64] // a bucket's size, and later ^ its first word
	copies         []uint64                      // a bit for each document with the tokens of an earlier one
	words          int64

	members *spool.Spool
	runs    []*run
}

const (
	bytesPerCount = 64 // with the room that the map needs to grow
	memberSize    = 4 + 8
)

func newGrouper(c *Corpus, limit int, collapse bool) *grouper {
	config, n := &c.sketcher.config, c.Len()
	sieveWords := int(min(int64(n)/4, config.share(sieveShare)/10))
	return &grouper{
		keys: c.keys, limit: limit, collapse: collapse,
		maxKeys:  int(config.share(countShare) / bytesPerCount),
		seen:     memory.Make[uint64](1 + sieveWords),
		repeated: memory.Make[uint64](1 + sieveWords/4),
		counts:   hashtable.NewMap[uint64, int64](0),
		copies:   make([]uint64, n/64+1),
		members:  spool.NewWithin(config.TempDir, config.share(memberShare)),
	}
}

func (g *grouper) group(ctx context.Context, column int) error {
	clear(g.seen)
	clear(g.repeated)
	repeats := 0
	err := g.keys.scan(ctx, column, func(first int, keys []uint64) {
		g.hideCopies(column, first, keys)
		again := g.seen.add(keys)
		repeats += len(again) - len(g.repeated.add(again))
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
	places, suspects := make([]uint16, blockLen+1), make([]uint64, 0, blockLen)
	states, found := make([]int64, sieveStep), make([]bool, sieveStep)
	eachSuspect := func(visit func(document int, key uint64)) error {
		return g.keys.scan(ctx, column, func(first int, keys []uint64) {
			g.hideCopies(column, first, keys)
			suspects = suspects[:0]
			for _, i := range g.repeated.held(places, keys) {
				if key := keys[i]; key != noKey && int(key>>18&0xffff)*parts>>16 == part {
					places[len(suspects)], suspects = i, append(suspects, key)
				}
			}
			for i, key := range suspects {
				if i%sieveStep == 0 { // only to bring their counts into the cache
					g.counts.GetBatch(suspects[i:min(i+sieveStep, len(suspects))], states, found)
				}
				visit(first+int(places[i]), key)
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
