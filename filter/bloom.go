package filter

import (
	"fmt"

	"github.com/hashloom/hashloom/filter/internal/blocked"
	"github.com/hashloom/hashloom/internal/memory"
	"github.com/hashloom/hashloom/internal/view"
)

// A Bloom is a blocked Bloom filter: all the bits of a key are in one cache line.
// It takes keys past its capacity, but its rate then rises fast; see [Bloom.Check].
// Adding is not safe while any other goroutine uses it.
type Bloom struct {
	array  blocked.Array
	config Config
	count  uint64
}

// NewBloom returns an empty filter.
func NewBloom(config Config) (*Bloom, error) {
	config, err := config.withDefaults()
	if err != nil {
		return nil, err
	}
	return newBloom(config)
}

func newBloom(config Config) (*Bloom, error) {
	size, err := bloomSize(config)
	if err != nil {
		return nil, err
	}
	bits, err := memory.Bytes(size.Bits / 8)
	if err != nil {
		return nil, fmt.Errorf("a filter for %d keys at a rate of %v: %w", config.Capacity, config.Rate, err)
	}
	return &Bloom{array: blocked.Over(bits, blocked.Lanes(size.Probes)), config: config}, nil
}

// RestoreBloom returns the filter that has the given [Bloom.Info] and
// [Bloom.Bits], for stores other than files. It uses bits in place.
func RestoreBloom(info Info, bits []byte) (*Bloom, error) {
	if err := info.CheckBloom(); err != nil {
		return nil, err
	}
	if uint64(len(bits)) != info.Bytes {
		return nil, fmt.Errorf("there are %d bytes of bits, and should be %d", len(bits), info.Bytes)
	}
	return &Bloom{blocked.Over(bits, blocked.Lanes(info.Probes)), Config{info.Capacity, info.Rate}, info.Count}, nil
}

// CheckBloom returns an error unless a [Bloom] can have this description.
func (i Info) CheckBloom() error {
	switch lanes, blocks := blocked.Lanes(i.Probes), i.Bytes/blocked.BlockBytes; {
	case i.Kind != KindBloom:
		return fmt.Errorf("it is a %s filter, not a Bloom filter", i.Kind)
	case lanes != blocked.Wide && lanes != blocked.Narrow, i.Bytes%blocked.BlockBytes != 0, blocks > blocked.MaxBlocks,
		i.Capacity == 0, i.Capacity > 8*i.Bytes, !(i.Rate > 0 && i.Rate < 1):
		return fmt.Errorf("no Bloom filter has %d probes and %d bytes for %d keys at a rate of %v", i.Probes, i.Bytes, i.Capacity, i.Rate)
	}
	return nil
}

// Bits returns the filter's own memory.
func (f *Bloom) Bits() []byte { return f.array.Bytes() }

// Has reports whether key may have been added.
func (f *Bloom) Has(key string) bool { return f.array.HasKey(key) }

// HasBytes is [Bloom.Has] for bytes.
func (f *Bloom) HasBytes(key []byte) bool { return f.array.HasKey(view.String(key)) }

// Add adds key, and reports whether it was new: whether Has would have said no.
func (f *Bloom) Add(key string) bool {
	fresh := f.array.AddKey(key)
	f.count += view.Bit[uint64](fresh)
	return fresh
}

// AddBytes is [Bloom.Add] for bytes.
func (f *Bloom) AddBytes(key []byte) bool { return f.Add(view.String(key)) }

// HasBatch sets found[i] to Has(keys[i]). found must be at least as long as keys.
func (f *Bloom) HasBatch(keys []string, found []bool) {
	var hashes hashBatch
	for i := 0; i < len(keys); i += batchSize {
		f.array.Has(f.array.HashAndPrefetch(head(keys[i:], batchSize), hashes[:]), found[i:])
	}
}

// HasHashes is [Bloom.HasBatch] for the results of [Hash].
func (f *Bloom) HasHashes(hashes []uint64, found []bool) {
	for i := 0; i < len(hashes); i += batchSize {
		f.array.Has(f.array.Prefetch(head(hashes[i:], batchSize)), found[i:])
	}
}

// AddBatch adds the keys.
func (f *Bloom) AddBatch(keys []string) { f.AddBatchNew(keys, nil) }

// AddBatchNew adds the keys in order and, unless fresh is nil, sets fresh[i] to
// whether keys[i] was new.
func (f *Bloom) AddBatchNew(keys []string, fresh []bool) {
	var hashes hashBatch
	for i := 0; i < len(keys); i += batchSize {
		f.add(f.array.HashAndPrefetch(head(keys[i:], batchSize), hashes[:]), fresh, i)
	}
}

// AddHashes is [Bloom.AddBatchNew] for the results of [Hash].
func (f *Bloom) AddHashes(hashes []uint64, fresh []bool) {
	for i := 0; i < len(hashes); i += batchSize {
		f.add(f.array.Prefetch(head(hashes[i:], batchSize)), fresh, i)
	}
}

func (f *Bloom) add(batch []uint64, fresh []bool, start int) {
	if fresh == nil {
		var unwanted [batchSize]bool
		fresh, start = unwanted[:], 0
	}
	f.count += f.array.Add(batch, fresh[start:])
}

// Check returns a [*FullError] if more keys were added than the filter was
// planned for.
func (f *Bloom) Check() error {
	if f.count > f.config.Capacity {
		return &FullError{f.config.Capacity}
	}
	return nil
}

// Union adds all the keys of other, which must have been made with the same [Config].
func (f *Bloom) Union(other *Bloom) error {
	if a, b := f.Info(), other.Info(); f.config != other.config || a.Bytes != b.Bytes || a.Probes != b.Probes {
		return fmt.Errorf("filters can be merged only if built with the same capacity and rate, and these have %d at %v and %d at %v",
			a.Capacity, a.Rate, b.Capacity, b.Rate)
	}
	f.array.Or(&other.array)
	// How many keys the two share can only be estimated. An estimate just past the
	// capacity is noise if the rate still holds.
	estimate := f.Estimate()
	if estimate.Rate <= f.config.Rate {
		estimate.Count = min(estimate.Count, f.config.Capacity)
	}
	f.count = min(max(estimate.Count, f.count, other.count), f.count+other.count)
	return nil
}

// Info describes the filter.
func (f *Bloom) Info() Info {
	return Info{KindBloom, f.config.Capacity, f.config.Rate, f.count, uint64(len(f.Bits())), int(f.array.Lanes)}
}

// Estimate reads all the bits.
func (f *Bloom) Estimate() Estimate {
	var set uint64
	var rates float64
	for i := range f.array.Blocks {
		n, rate := f.array.Lanes.Fill(&f.array.Blocks[i])
		set, rates = set+uint64(n), rates+rate
	}
	blocks := uint64(len(f.array.Blocks))
	return Estimate{f.array.Lanes.Count(set, blocks), rates / float64(blocks)}
}
