// Package neardup finds and removes near-duplicate documents.
//
// Two documents are near duplicates if the Jaccard similarity of their sets of
// shingles reaches a threshold. Sketches only propose pairs, and each is checked
// exactly, so no reported pair is below the threshold. With MinHash, 99.5% of
// the pairs right at the threshold are found, and more of those above it.
// Letter case and punctuation do not count, and a text without tokens is like no other.
//
// A [Corpus] lists pairs or removes duplicates within a budget of memory. An
// [Index] is stored, and says whether it has a document like a new one. A
// [Sketcher] and a [Bucket] are the stages for a cluster. Results depend on
// neither the budget nor the number of goroutines. A value is for one goroutine
// at a time unless it says otherwise.
package neardup

import (
	"cmp"
	"fmt"
	"os"

	"github.com/hashloom/hashloom/minhash"
	"github.com/hashloom/hashloom/shingle"
)

// A Method is a way to propose pairs.
type Method string

// The methods.
const (
	MinHash Method = "minhash"
	// SimHash proposes documents whose fingerprints of their words are close. It misses
	// more pairs than MinHash.
	SimHash Method = "simhash"
)

// Defaults and limits.
const (
	DefaultBucketLimit = 64
	DefaultMemory      = 1 << 30
	MinMemory          = 1 << 20
)

// Config says what counts as a near duplicate, and what finding them may use.
// The zero value is a good default.
type Config struct {
	Threshold float64 // 0 means 0.8
	Shingle   shingle.Config
	Method    Method // "" means MinHash

	// BucketLimit is how many of the kept documents in a bucket later ones are
	// compared with. It keeps the time of removal linear.
	BucketLimit int

	Memory  int64  // bytes that a Corpus holds before it spills, beside the documents in hand
	TempDir string // where it spills; "" means the system's folder
}

// complete checks the config, fills in the defaults, and returns its scheme.
func (c *Config) complete() (scheme, error) {
	c.Threshold = cmp.Or(c.Threshold, minhash.DefaultThreshold)
	c.Shingle.Width = cmp.Or(c.Shingle.Width, shingle.DefaultWidth)
	c.Method = cmp.Or(c.Method, MinHash)
	c.BucketLimit = cmp.Or(c.BucketLimit, DefaultBucketLimit)
	c.Memory = cmp.Or(c.Memory, DefaultMemory)
	c.TempDir = cmp.Or(c.TempDir, os.TempDir())
	banding, err := minhash.BandingFor(signatureSize, c.Threshold)
	switch {
	case err != nil:
		return nil, err
	case c.BucketLimit < 0:
		return nil, fmt.Errorf("the bucket limit must be at least 1, not %d", c.BucketLimit)
	case c.Memory < MinMemory:
		return nil, fmt.Errorf("the memory must be at least %d MiB", MinMemory>>20)
	case c.Method == SimHash:
		return newSimHashScheme(c.Threshold), nil
	case c.Method != MinHash:
		return nil, fmt.Errorf("unknown method %q; choose %s or %s", c.Method, MinHash, SimHash)
	}
	return newMinHashScheme(banding)
}
