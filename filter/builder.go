package filter

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/hashloom/hashloom/filter/internal/buckets"
	"github.com/hashloom/hashloom/filter/internal/fuse"
	"github.com/hashloom/hashloom/internal/view"
)

// A BuilderConfig says what a [Builder] makes.
type BuilderConfig struct {
	// Kind is KindBloom if empty.
	Kind Kind
	// Capacity, if 0, is the number of distinct keys that come, and at least
	// DefaultCapacity. A fuse filter has no use for it.
	Capacity uint64
	// Rate is as in a Config.
	Rate float64
	// Dir is where hashes wait, once they pass 32 MiB, until the capacity is known.
	// If it is empty they stay in memory. They take eight bytes a key.
	Dir string
}

// A Builder makes a filter from a stream of keys whose number need not be known.
// It is not safe for concurrent use.
type Builder struct {
	config  BuilderConfig
	waiting *buckets.Set // nil if the keys go straight into the filter
	filter  Growable
	hashes  hashBatch
}

// A Growable is a filter that takes more keys: a [*Bloom] or a [*Scalable].
type Growable interface {
	Filter
	// Insert adds the results of Hash in order and, unless fresh is nil, sets
	// fresh[i] to whether hashes[i] was new. It fails if the filter can no longer
	// keep its rate; some of the hashes are then in it.
	Insert(hashes []uint64, fresh []bool) error
}

// Insert is [Bloom.AddHashes], then [Bloom.Check].
func (f *Bloom) Insert(hashes []uint64, fresh []bool) error {
	f.AddHashes(hashes, fresh)
	return f.Check()
}

// NewBuilder returns a builder with no keys. Close it after use.
func NewBuilder(config BuilderConfig) (*Builder, error) {
	config.Kind, config.Rate = cmp.Or(config.Kind, KindBloom), cmp.Or(config.Rate, DefaultRate)
	if err := CheckRate(config.Rate); err != nil {
		return nil, err
	}
	b := &Builder{config: config}
	switch {
	case !slices.Contains(kinds, config.Kind):
		return nil, fmt.Errorf("unknown kind of filter %q; choose from %v", config.Kind, kinds)
	case config.Kind == KindFuse || config.Capacity == 0:
		b.waiting = buckets.New(config.Dir)
	default:
		if err := b.allocate(config.Capacity); err != nil {
			return nil, err
		}
	}
	return b, nil
}

func (b *Builder) allocate(capacity uint64) (err error) {
	if config := (Config{capacity, b.config.Rate}); b.config.Kind == KindScalable {
		b.filter, err = NewScalable(config)
	} else {
		b.filter, err = NewBloom(config)
	}
	return err
}

// Add adds a key. The error is a [*FullError] past a capacity that was given.
func (b *Builder) Add(key string) error { return b.AddBatch([]string{key}) }

// AddBytes is [Builder.Add] for bytes.
func (b *Builder) AddBytes(key []byte) error { return b.Add(view.String(key)) }

// AddBatch is [Builder.Add] for each of the keys.
func (b *Builder) AddBatch(keys []string) error {
	for i := 0; i < len(keys); i += batchSize {
		if err := b.AddHashes(b.hashes.of(keys[i:])); err != nil {
			return err
		}
	}
	return nil
}

// AddHashes is [Builder.AddBatch] for the results of [Hash].
func (b *Builder) AddHashes(hashes []uint64) error {
	if b.waiting != nil {
		return b.waiting.Add(hashes)
	}
	return b.filter.Insert(hashes, nil)
}

// Build returns the filter of all the keys added. Call it once.
func (b *Builder) Build(ctx context.Context) (Filter, error) {
	var err error
	switch {
	case b.config.Kind == KindFuse:
		var f *Fuse
		if f, err = b.buildFuse(ctx); err == nil {
			return f, nil
		}
	case b.waiting != nil:
		err = b.sizeAndFill(ctx)
	}
	if err != nil {
		return nil, err
	}
	return b.filter, nil
}

func (b *Builder) buildFuse(ctx context.Context) (*Fuse, error) {
	census, err := b.waiting.Census(ctx)
	if err != nil {
		return nil, err
	}
	table, err := fuse.Build(ctx, b.waiting, census, fingerprintBits(b.config.Rate))
	if err != nil {
		return nil, err
	}
	return &Fuse{table, b.config.Rate, census.Sum(0, buckets.Count)}, nil
}

func (b *Builder) sizeAndFill(ctx context.Context) error {
	census, err := b.waiting.Census(ctx)
	if err != nil {
		return err
	}
	count := census.Sum(0, buckets.Count)
	if err := b.allocate(max(count, DefaultCapacity)); err != nil {
		return err
	}
	bloom, isBloom := b.filter.(*Bloom)
	if !isBloom {
		bloom = b.filter.(*Scalable).stages[0]
	}
	// A bucket fills one stretch of the filter, which stays in cache.
	var reader buckets.Reader
	for bucket := range buckets.Count {
		if err := cmp.Or(ctx.Err(), reader.Each(b.waiting, bucket, func(hashes []uint64) { bloom.AddHashes(hashes, nil) })); err != nil {
			return err
		}
	}
	bloom.count = count
	return nil
}

// Close drops the hashes that were waiting.
func (b *Builder) Close() {
	if b.waiting != nil {
		b.waiting.Close()
	}
}
