package blocksum

import (
	"iter"
	"math/bits"
	"slices"
)

// A Weak is a sum that can slide along data.
type Weak interface {
	// Sum returns the sum of a block.
	Sum(block []byte) uint32
	// Slide moves a window of size bytes, whose sum is given, from the start of data
	// until the filter passes another sum or it is at the end. Data must be longer than
	// the window. Slide returns the distance moved and the sum there.
	Slide(sum uint32, data []byte, size int, filter Filter) (int, uint32)
	// Suffixes yields the start and the sum of each suffix of data, the shortest first.
	Suffixes(data []byte) iter.Seq2[int, uint32]
}

// A Filter is a set of weak sums with about one false positive in 1,000.
type Filter []uint64

// NewFilter returns a filter with room for n sums.
func NewFilter(n int) Filter { return make(Filter, min(1<<bits.Len(uint(max(n/2, 2047))), 1<<26)) }

func (f Filter) place(sum uint32) (word int, mask uint64) {
	hash := uint64(sum) * 0x9e3779b97f4a7c15
	return int(hash>>38) & (len(f) - 1), bitPairs[hash>>28%uint64(len(bitPairs))]
}

// bitPairs holds words with two bits set. A load is cheaper than two shifts.
var bitPairs = func() (table [1024]uint64) {
	for i := range table {
		table[i] = bits.RotateLeft64(1|2<<(i/64), i)
	}
	return table
}()

// Add adds a sum.
func (f Filter) Add(sum uint32) {
	word, mask := f.place(sum)
	f[word] |= mask
}

// Has reports whether a sum may have been added.
func (f Filter) Has(sum uint32) bool {
	word, mask := f.place(sum)
	return f[word]&mask == mask
}

// RabinKarp is the [Weak] h = h*multiplier + b, from 1 and modulo 2^32.
type RabinKarp struct{}

const multiplier = 0x08104225

func power(n int) uint32 {
	result := uint32(1)
	for factor := uint32(multiplier); n > 0; n, factor = n>>1, factor*factor {
		if n&1 == 1 {
			result *= factor
		}
	}
	return result
}

// polynomialGo carries a sum on over data, four bytes to each product on the chain.
func polynomialGo(sum uint32, data []byte) uint32 {
	const (
		squared = multiplier * multiplier % (1 << 32)
		cubed   = squared * multiplier % (1 << 32)
		fourth  = cubed * multiplier % (1 << 32)
	)
	for ; len(data) >= 4; data = data[4:] {
		sum = sum*fourth + (uint32(data[0])*cubed + uint32(data[1])*squared + uint32(data[2])*multiplier + uint32(data[3]))
	}
	for _, b := range data {
		sum = sum*multiplier + uint32(b)
	}
	return sum
}

// Sum implements [Weak].
func (RabinKarp) Sum(block []byte) uint32 { return power(len(block)) + polynomial(block) }

// Slide implements [Weak].
func (RabinKarp) Slide(sum uint32, data []byte, size int, filter Filter) (int, uint32) {
	const squared = multiplier * multiplier % (1 << 32)
	start, weight := sum, -power(size)
	in := data[size:]
	out := data[:len(in)]
	change := func(i int) uint32 { return uint32(in[i]) + weight*(uint32(out[i])+multiplier-1) }
	i := 0
	for ; i < len(in)-1; i += 2 { // two bytes to each product on the chain
		first := change(i)
		if next := sum*multiplier + first; filter.Has(next) && next != start {
			return i + 1, next
		}
		if sum = sum*squared + (first*multiplier + change(i+1)); filter.Has(sum) && sum != start {
			return i + 2, sum
		}
	}
	if i < len(in) {
		sum = sum*multiplier + change(i)
	}
	return len(in), sum
}

// Suffixes implements [Weak].
func (RabinKarp) Suffixes(data []byte) iter.Seq2[int, uint32] {
	return func(yield func(int, uint32) bool) {
		sum, weight := uint32(0), uint32(1)
		for i, b := range slices.Backward(data) {
			if sum, weight = sum+weight*uint32(b), weight*multiplier; !yield(i, weight+sum) {
				return
			}
		}
	}
}

// Rollsum is the [Weak] that rsync made of Adler-32: the sum of the bytes in the
// low half, and the sum of those sums in the high.
type Rollsum struct{}

const rollsumOffset = 31

func halves(low, high uint32) uint32 { return high<<16 | low&0xffff }

// runningSumsGo carries on the sum of the bytes and the sum of those sums.
func runningSumsGo(low, high uint32, data []byte) (uint32, uint32) {
	for _, b := range data {
		low += uint32(b)
		high += low
	}
	return low, high
}

// Sum implements [Weak].
func (Rollsum) Sum(block []byte) uint32 {
	low, high := runningSums(block)
	n := uint64(len(block))
	return halves(low+uint32(n*rollsumOffset), high+uint32(n*(n+1)/2*rollsumOffset))
}

// Slide implements [Weak].
func (Rollsum) Slide(sum uint32, data []byte, size int, filter Filter) (int, uint32) {
	low, high := sum, sum>>16
	for i, in := range data[size:] {
		out := uint32(data[i])
		low += uint32(in) - out
		high += low - uint32(size)*(out+rollsumOffset)
		if next := halves(low, high); filter.Has(next) && next != sum {
			return i + 1, next
		}
	}
	return len(data) - size, halves(low, high)
}

// Suffixes implements [Weak].
func (Rollsum) Suffixes(data []byte) iter.Seq2[int, uint32] {
	return func(yield func(int, uint32) bool) {
		var low, high uint32
		for i, b := range slices.Backward(data) {
			term := uint32(b) + rollsumOffset
			if low, high = low+term, high+uint32(len(data)-i)*term; !yield(i, halves(low, high)) {
				return
			}
		}
	}
}
