package geohash

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math"
)

// The number of ranges in one cover.
const (
	DefaultCoverRanges = 16
	MaxCoverRanges     = 1 << 18
)

// A Region is a [Circle] or a [Box].
type Region interface {
	Validate() error
	outline() outline
}

// CoverConfig says how closely a cover fits. The zero value gives up to
// [DefaultCoverRanges] ranges.
type CoverConfig struct {
	// Bits fixes the precision of the cells. For text it is a multiple of [CharBits].
	Bits int
	// MaxRanges applies if Bits is 0: the cover is the finest, up to [MaxChars]
	// characters, before the first that needs more ranges than this.
	MaxRanges int
}

// A Range is a run of cells in key order.
type Range struct {
	// First and Last bound the [EncodeInt] of its points, and are both included.
	First, Last uint64
	// Bits is the precision of its cells.
	Bits int
}

// Text returns the geohashes of the first and the last cell, in as few characters
// as hold [Range.Bits]. Hashes of that length or more are in the range if they
// sort from first to last + "~".
func (r Range) Text() (first, last string) {
	bits := (r.Bits + CharBits - 1) / CharBits * CharBits
	return cellOfKey(r.First, bits).String(), cellOfKey(r.Last, bits).String()
}

// Cells yields the cells of the range.
func (r Range) Cells() iter.Seq[Cell] {
	return func(yield func(Cell) bool) {
		span := uint64(math.MaxUint64) >> r.Bits
		for key := r.First; yield(cellOfKey(key, r.Bits)) && key|span < r.Last; {
			key += span + 1
		}
	}
}

// Blocks yields the fewest cells, of any precision, that make up the range.
func (r Range) Blocks() iter.Seq[Cell] {
	return func(yield func(Cell) bool) {
		for key := r.First; ; {
			bits, span := 0, uint64(math.MaxUint64)
			for key&span != 0 || key|span > r.Last {
				bits, span = bits+1, span>>1
			}
			if !yield(cellOfKey(key, bits)) || key|span >= r.Last {
				return
			}
			key += span + 1
		}
	}
}

// Cover returns the cells that a region touches as ranges, in order and merged,
// ready for scans of an ordered store. They also hold points outside the region,
// so check what the scans find.
func Cover(region Region, config CoverConfig) ([]Range, error) {
	maxRanges := cmp.Or(config.MaxRanges, DefaultCoverRanges)
	switch err := cmp.Or(region.Validate(), checkBits(config.Bits)); {
	case err != nil:
		return nil, err
	case config.Bits > 0 && config.MaxRanges != 0:
		return nil, errors.New("a cover takes a precision or a number of ranges, not both")
	case maxRanges < 1 || maxRanges > MaxCoverRanges:
		return nil, fmt.Errorf("a cover has from 1 to %d ranges, not %d", MaxCoverRanges, maxRanges)
	case config.Bits > 0:
		ranges, fits := coverAt(region.outline(), config.Bits, MaxCoverRanges)
		if !fits {
			return nil, fmt.Errorf("the cover would pass the limit of %d ranges; lower the precision", MaxCoverRanges)
		}
		return ranges, nil
	}
	var best []Range
	outline := region.outline()
	for bits := outline.finestWithin(maxRanges); bits <= MaxChars*CharBits; bits++ {
		ranges, fits := coverAt(outline, bits, maxRanges)
		if !fits {
			break
		}
		best = ranges
	}
	return best, nil
}

func coverAt(o outline, bits, maxRanges int) (ranges []Range, fits bool) {
	o = o.widened(bits)
	// An edge that runs just inside a row of cells costs visits and adds no range.
	visits := 4096 + 16*maxRanges
	var walk func(key uint64, depth int) bool
	walk = func(key uint64, depth int) bool {
		span := uint64(math.MaxUint64) >> depth
		visits--
		switch relation := o.relate(cellOfKey(key, depth)); {
		case relation == apart:
		case relation == astride && depth < bits:
			return visits > 0 && walk(key, depth+1) && walk(key+span/2+1, depth+1)
		case len(ranges) > 0 && ranges[len(ranges)-1].Last == key-1:
			ranges[len(ranges)-1].Last = key | span
		default:
			ranges = append(ranges, Range{key, key | span, bits})
		}
		return len(ranges) <= maxRanges
	}
	fits = walk(0, 0)
	return ranges, fits
}
