package neardup

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/hashloom/hashloom/internal/atomicfile"
	"github.com/hashloom/hashloom/internal/container"
	"github.com/hashloom/hashloom/internal/filelock"
	"github.com/hashloom/hashloom/minhash"
)

// docs/similar-spec.md specifies the format.
var indexFormat = container.Format{Name: "similarity index", Magic: "HLSIMIDX", Version: 1}

// tokenRule names the tokens, the hashes and the Unicode table behind them.
const tokenRule = 1

type indexParameters struct {
	Threshold                                      float64
	TokenRule, Width, Size, Bands, Rows, Agreement uint32
}

// OpenIndex maps and checks an index file. The index must be closed. Other
// processes may update the file meanwhile, and it will not see that.
func OpenIndex(path string) (*Index, error) {
	file, err := indexFormat.Open(path)
	if err != nil {
		return nil, err
	}
	ix, err := parseIndex(file.Sections)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), file.Close())
	}
	ix.file = file
	return ix, nil
}

func parseIndex(sections [][]byte) (*Index, error) {
	if len(sections) != 4 {
		return nil, container.Damagedf("it has %d sections", len(sections))
	}
	decoded, err := container.Decode[indexParameters](sections[0], 1)
	if err != nil {
		return nil, err
	}
	p := decoded[0]
	ix, err := NewIndex(IndexConfig{p.Threshold, int(p.Width)})
	if err != nil || p.TokenRule != tokenRule || p.Size != signatureSize ||
		p.Bands == 0 || p.Rows == 0 || uint64(p.Bands)*uint64(p.Rows) > signatureSize {
		return nil, container.Damagedf("bad parameters %+v", p)
	}
	// The file's banding holds, whichever this release would choose.
	ix.sketcher.scheme, err = newMinHashScheme(minhash.Banding{Bands: int(p.Bands), Rows: int(p.Rows), Agreement: int(p.Agreement)})
	ix.stored, ix.postings.stored = records{ends: sections[1], data: sections[2]}, sections[3]
	ix.count = ix.stored.len()
	if !ix.stored.valid() || !ix.postings.valid(ix.count) {
		return nil, container.Damagedf("its tables do not agree")
	}
	return ix, err
}

// Close unmaps the index's file, if it has one. The index must not be used afterwards.
func (ix *Index) Close() error {
	if ix.file == nil {
		return nil
	}
	return ix.file.Close()
}

// WriteTo writes the index as a file.
func (ix *Index) WriteTo(w io.Writer) (int64, error) {
	config, banding := ix.Config(), ix.sketcher.scheme.(*minHashScheme).banding
	parameters := container.Encode(indexParameters{
		config.Threshold, tokenRule, uint32(config.Width), signatureSize,
		uint32(banding.Bands), uint32(banding.Rows), uint32(banding.Agreement),
	})
	var ends []byte
	data, base := [][]byte{ix.stored.data}, uint64(len(ix.stored.data))
	for _, piece := range ix.added {
		for i := range len(piece.ends) / 8 {
			ends = binary.LittleEndian.AppendUint64(ends, base+word(piece.ends, i))
		}
		data, base = append(data, piece.data), base+uint64(len(piece.data))
	}
	return indexFormat.WritePieces(w, [][]byte{parameters}, [][]byte{ix.stored.ends, ends}, data, [][]byte{ix.postings.merged()})
}

// UpdateIndex gives update the index at path, or a new one of this config if there
// is no file. If update succeeds, the file is replaced whole, so a crash leaves the
// old one or the new. Updates by several processes take turns.
func UpdateIndex(ctx context.Context, path string, config IndexConfig, update func(*Index) error) error {
	return filelock.With(ctx, path, func() error {
		ix, err := OpenIndex(path)
		if errors.Is(err, fs.ErrNotExist) {
			ix, err = NewIndex(config)
		}
		if err != nil {
			return err
		}
		defer ix.Close() //nolint:errcheck // it is only read
		if err := update(ix); err != nil || ix.file != nil && len(ix.added) == 0 {
			return err
		}
		file, err := atomicfile.Create(path)
		if err != nil {
			return err
		}
		defer file.Discard()
		if _, err := ix.WriteTo(file); err != nil {
			return err
		}
		if err := ix.Close(); err != nil { // Windows does not replace a mapped file
			return err
		}
		return file.Commit()
	})
}
