package filter

import (
	"context"
	"fmt"
	"math"

	"github.com/hashloom/hashloom/filter/internal/fuse"
	"github.com/hashloom/hashloom/internal/view"
)

// A Fuse is a binary fuse filter: a fixed list in about a fifth less space than a
// [Bloom] at 1%, and far less at low rates. Its real rate is the highest power of
// 1/2 that is at most the one asked for. It is immutable and safe for concurrent use.
type Fuse struct {
	table *fuse.Table
	rate  float64
	count uint64
}

// NewFuse returns a filter of the keys, which may repeat and are left as they
// are. Only the rate of the config counts. It uses all cores, and eight bytes of
// memory a key while it works; a [Builder] can keep those on disk.
func NewFuse(ctx context.Context, keys []string, config Config) (*Fuse, error) {
	builder, err := NewBuilder(BuilderConfig{Kind: KindFuse, Rate: config.Rate})
	if err != nil {
		return nil, err
	}
	defer builder.Close()
	if err := builder.AddBatch(keys); err != nil {
		return nil, err
	}
	return builder.buildFuse(ctx)
}

const fuseProbes = 3

// FuseSize returns about the size of a [Fuse] of as many keys as the capacity.
func FuseSize(config Config) (Size, error) {
	config, err := config.withDefaults()
	if err != nil {
		return Size{}, err
	}
	if config.Capacity > fuse.MaxKeys {
		return Size{}, fmt.Errorf("%d keys are more than the limit of %d for a fuse filter", config.Capacity, uint64(fuse.MaxKeys))
	}
	width := fingerprintBits(config.Rate)
	return Size{fuse.Cells(config.Capacity) * width, fuseProbes, math.Ldexp(1, -int(width))}, nil
}

func fingerprintBits(rate float64) uint64 {
	_, exponent := math.Frexp(rate)
	return uint64(1 - exponent)
}

// Has reports whether key may be in the list.
func (f *Fuse) Has(key string) bool { return f.count > 0 && f.table.Has(Hash(key)) }

// HasBytes is [Fuse.Has] for bytes.
func (f *Fuse) HasBytes(key []byte) bool { return f.Has(view.String(key)) }

// HasBatch sets found[i] to Has(keys[i]).
func (f *Fuse) HasBatch(keys []string, found []bool) {
	var hashes hashBatch
	for i := 0; i < len(keys); i += batchSize {
		f.HasHashes(hashes.of(keys[i:]), found[i:])
	}
}

// HasHashes is [Fuse.HasBatch] for the results of [Hash].
func (f *Fuse) HasHashes(hashes []uint64, found []bool) {
	if f.count == 0 {
		clear(found[:len(hashes)])
		return
	}
	f.table.HasBatch(hashes, found)
}

// Info describes the filter.
func (f *Fuse) Info() Info {
	return Info{KindFuse, f.count, f.rate, f.count, uint64(len(f.table.Bits)), fuseProbes}
}

// Estimate is exact for a Fuse, and costs nothing.
func (f *Fuse) Estimate() Estimate {
	return Estimate{f.count, math.Ldexp(view.Bit[float64](f.count > 0), -int(f.table.Width))}
}
