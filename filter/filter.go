package filter

import (
	"cmp"
	"fmt"
	"io"

	"github.com/hashloom/hashloom/filter/internal/blocked"
	"github.com/hashloom/hashloom/internal/view"
)

// Defaults and limits of a [Config].
const (
	DefaultCapacity = 1000
	DefaultRate     = 0.01
	MinRate         = 1e-9
)

// A Config says what a filter is for.
type Config struct {
	// Capacity is the number of distinct keys to plan for; 0 means DefaultCapacity.
	Capacity uint64
	// Rate is the share of absent keys that may be found by mistake, from MinRate
	// up to but not including 1; 0 means DefaultRate.
	Rate float64
}

func (c Config) withDefaults() (Config, error) {
	c = Config{cmp.Or(c.Capacity, DefaultCapacity), cmp.Or(c.Rate, DefaultRate)}
	return c, CheckRate(c.Rate)
}

// CheckRate returns an error unless a filter can be built for rate.
func CheckRate(rate float64) error {
	switch {
	case !(rate > 0 && rate < 1):
		return fmt.Errorf("the rate must be between 0 and 1, such as 0.01 for 1%%, and is %v", rate)
	case rate < MinRate:
		return fmt.Errorf("the rate %v is below the limit of %v", rate, MinRate)
	}
	return nil
}

// A Kind is a type of filter that a file can hold.
type Kind string

// The kinds.
const (
	KindBloom    Kind = "bloom"
	KindFuse     Kind = "fuse"
	KindScalable Kind = "scalable"
)

// Info describes a filter.
type Info struct {
	Kind Kind `json:"kind"`
	// Capacity is what a Bloom filter was planned for, what a scalable one holds
	// before it next grows, and the count of a fuse filter.
	Capacity uint64 `json:"capacity"`
	// Rate is the one asked for.
	Rate float64 `json:"rate"`
	// Count is the number of keys that were new when added. It leaves out repeats,
	// and so also keys that were mistaken for repeats.
	Count uint64 `json:"count"`
	// Bytes is the size of the bits.
	Bytes uint64 `json:"bytes"`
	// Probes is the number of bits or cells that a query tests.
	Probes int `json:"probes"`
}

// An Estimate is what the bits of a filter say about it.
type Estimate struct {
	// Count is the number of distinct keys. It means little once Rate is near 1.
	Count uint64 `json:"estimated_count"`
	// Rate is the share of absent keys that are found by mistake now.
	Rate float64 `json:"current_rate"`
}

// A Filter is a [*Bloom], [*Concurrent], [*Scalable] or [*Fuse].
type Filter interface {
	// Has reports whether key may have been added.
	Has(key string) bool
	// HasBytes is Has for bytes.
	HasBytes(key []byte) bool
	// HasBatch sets found[i] to Has(keys[i]). found must be at least as long as keys.
	HasBatch(keys []string, found []bool)
	// HasHashes is HasBatch for the results of [Hash].
	HasHashes(hashes []uint64, found []bool)
	// Info describes the filter.
	Info() Info
	// Estimate reads all the bits.
	Estimate() Estimate
	// WriteTo writes the filter's file.
	WriteTo(w io.Writer) (int64, error)
}

// A FullError says that there are more keys than a filter was planned for.
type FullError struct{ Capacity uint64 }

func (e *FullError) Error() string {
	return fmt.Sprintf("there are more keys than the filter's capacity of %d", e.Capacity)
}

// Hash returns the hash by which all filters know key. With it, keys can be hashed
// on other goroutines, or once for several filters.
func Hash(key string) uint64 { return blocked.Secret.Sum(key) }

// HashBytes is [Hash] for bytes.
func HashBytes(key []byte) uint64 { return Hash(view.String(key)) }

// batchSize keys are worked on at once: enough to hide a cache miss, and few
// enough that their cache lines stay near.
const batchSize = 256

// A hashBatch is room on the stack for the hashes of one batch.
type hashBatch [batchSize]uint64

// of hashes as many of the keys as fit.
func (b *hashBatch) of(keys []string) []uint64 { return blocked.HashAll(head(keys, batchSize), b[:]) }

func head[T any](items []T, n int) []T { return items[:min(len(items), n)] }
