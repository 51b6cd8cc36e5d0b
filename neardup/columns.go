package neardup

import (
	"context"

	"github.com/hashloom/hashloom/internal/spool"
	"github.com/hashloom/hashloom/internal/view"
)

// blockLen is no power of two, or the places of one document's keys would
// compete for one set of the cache.
const blockLen = 4096 + 8

// keyColumns holds the documents' keys so that those of one band can be read
// without the others: in blocks of documents, and within a block by band.
type keyColumns struct {
	columns   int
	documents int
	full      *spool.Spool
	last      []uint64 // the block that is being filled
}

func newKeyColumns(columns int, full *spool.Spool) *keyColumns {
	return &keyColumns{columns: columns, full: full, last: make([]uint64, columns*blockLen)}
}

// append takes the keys of one document after another.
func (k *keyColumns) append(keys []uint64) error {
	for ; len(keys) > 0; keys = keys[k.columns:] {
		row := k.documents % blockLen
		for column, key := range keys[:k.columns] {
			k.last[column*blockLen+row] = key
		}
		if k.documents++; row == blockLen-1 {
			if _, err := k.full.Write(view.Memory(k.last)); err != nil {
				return err
			}
		}
	}
	return nil
}

// scan calls visit with the keys of a column, block by block, and the number of
// the block's first document. Visit may overwrite the keys.
func (k *keyColumns) scan(ctx context.Context, column int, visit func(first int, keys []uint64)) error {
	keys := make([]uint64, min(blockLen, k.documents))
	for first := 0; first < k.documents; first += blockLen {
		if left := k.documents - first; left < blockLen {
			keys = keys[:copy(keys[:left], k.last[column*blockLen:])]
		} else if _, err := k.full.ReadAt(view.Memory(keys), 8*(int64(first)*int64(k.columns)+int64(column*blockLen))); err != nil {
			return err
		}
		visit(first, keys)
	}
	return ctx.Err()
}
