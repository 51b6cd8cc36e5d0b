// Package chunk cuts data at places that its content chooses, so that an edit
// changes only the chunks around it, and finds the chunks that files share.
//
// Cuts depend on the content and the [Config] alone: never on the sizes of reads,
// the number of threads, the CPU or the release. Time is linear in the input, and
// reading a stream takes 1 MiB or four times the largest chunk, for each thread
// where there are several. A [Chunker] is safe for concurrent use.
//
// The default algorithm is FastCDC (Xia and others, 2020). docs/chunking.md
// specifies it and the other.
package chunk

import (
	"cmp"
	"fmt"
	"iter"
	"math/bits"
)

// An Algorithm is a way to choose cuts.
type Algorithm string

// The algorithms.
const (
	FastCDC Algorithm = "fastcdc"
	Buzhash Algorithm = "buzhash"
)

// The default and the limits for sizes, in bytes.
const (
	DefaultAverage = 8 << 10
	MinAverage     = 512
	MaxAverage     = 16 << 20
	MinSize        = 64
	MaxSize        = 256 << 20
)

// A Config says how to cut. Its zero value is FastCDC with chunks of about 8 KiB.
type Config struct {
	Algorithm Algorithm
	// Average is the size that chunks gather round: a power of two. Their mean is
	// about a fifth above it.
	Average int
	// Min and Max bound the size of every chunk but the last, which may be shorter.
	// They default to a quarter of Average and four times it.
	Min, Max int
}

// A Chunker cuts data in one way.
type Chunker struct {
	config Config
	// A hash cuts if it has none of a mask's bits. The strict mask applies until a
	// chunk has the average size, and the loose one from there.
	strict, loose uint64
}

// New returns a chunker, or an error for sizes that contradict each other.
func New(config Config) (*Chunker, error) {
	c := config
	c.Algorithm, c.Average = cmp.Or(c.Algorithm, FastCDC), cmp.Or(c.Average, DefaultAverage)
	c.Min, c.Max = cmp.Or(c.Min, c.Average/4), cmp.Or(c.Max, c.Average*4)
	switch {
	case c.Algorithm != FastCDC && c.Algorithm != Buzhash:
		return nil, fmt.Errorf("unknown algorithm %q; choose %s or %s", c.Algorithm, FastCDC, Buzhash)
	case c.Average < MinAverage || c.Average > MaxAverage || c.Average&(c.Average-1) != 0:
		return nil, fmt.Errorf("the average size must be a power of two from %d B to %d MiB, such as 8 KiB (8192), not %d", MinAverage, MaxAverage>>20, c.Average)
	case c.Min < MinSize || c.Min >= c.Average:
		return nil, fmt.Errorf("the least size must be at least %d and below the average of %d, not %d", MinSize, c.Average, c.Min)
	case c.Max <= c.Average || c.Max > MaxSize:
		return nil, fmt.Errorf("the greatest size must be above the average of %d and at most %d MiB, not %d", c.Average, MaxSize>>20, c.Max)
	}
	log := bits.TrailingZeros(uint(c.Average))
	return &Chunker{config: c, strict: masks[log+2], loose: masks[log-2]}, nil
}

// masks holds a mask for each number of bits. None has a bit above 47.
var masks = [...]uint64{
	7: 0x000018035100, 8: 0x001800035300, 9: 0x019000353000, 10: 0x590003530000,
	11: 0xd90003530000, 12: 0xd90103530000, 13: 0xd90303530000, 14: 0xd90313530000,
	15: 0xd90f03530000, 16: 0xd90303537000, 17: 0xd90703537000, 18: 0xd90707537000,
	19: 0xd90717537000, 20: 0xd90f17537000, 21: 0xd92f17537000, 22: 0xd92f57537000,
	23: 0xd9af57537000, 24: 0xdbaf57537000, 25: 0xdbaf575b7000, 26: 0xfbaf575b7000,
}

// Config returns the configuration, with the defaults filled in.
func (c *Chunker) Config() Config { return c.config }

// Split yields the chunks of data, as slices of it.
func (c *Chunker) Split(data []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) { c.split(c.newCutter(), data, true, yield) }
}

// A cutter is an algorithm with its working memory.
type cutter interface {
	// cut returns the end of the chunk that starts at data[start]: the first cut
	// after data[least], or else limit. The mask changes at data[average]. Calls go
	// through data in order, from a start of 0.
	cut(data []byte, start, least, average, limit int) int
}

func (c *Chunker) newCutter() cutter {
	if c.config.Algorithm == Buzhash {
		return newBuzhashCutter(c)
	}
	return newGearCutter(c)
}

// split yields the chunks of data. Unless the input ends there, it leaves out
// those that more data could change.
func (c *Chunker) split(cutter cutter, data []byte, ended bool, yield func([]byte) bool) {
	for start := 0; start < len(data) && (ended || len(data)-start >= c.config.Max); {
		end := min(start+c.config.Max, len(data))
		if least := start + c.config.Min; least < end {
			end = cutter.cut(data, start, least, min(start+c.config.Average, end), end)
		}
		if !yield(data[start:end:end]) {
			return
		}
		start = end
	}
}
