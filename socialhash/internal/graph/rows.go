// Package graph holds graphs and hypergraphs as compressed rows, and makes
// coarser ones of them.
package graph

import (
	"math"
	"math/bits"

	"github.com/hashloom/hashloom/internal/memory"
)

// Rows is a list of lists. Row i is Items[Starts[i]:Starts[i+1]].
type Rows struct{ Starts, Items []int32 }

// Len returns the number of rows.
func (r *Rows) Len() int { return len(r.Starts) - 1 }

// Row returns one row.
func (r *Rows) Row(i int32) []int32 { return r.Items[r.Starts[i]:r.Starts[i+1]] }

// Size returns the length of one row.
func (r *Rows) Size(i int32) int { return int(r.Starts[i+1] - r.Starts[i]) }

// EndRow makes a row of the items appended since the last. Starts begins as {0}.
func (r *Rows) EndRow() { r.Starts = append(r.Starts, int32(len(r.Items))) }

// Transpose returns, for each item below n, the rows that hold it, in order.
func (r *Rows) Transpose(n int) Rows {
	t, next := sized(r.Items, 1, n)
	for i := range int32(r.Len()) {
		for _, item := range r.Row(i) {
			t.Items[next[item]] = i
			next[item]++
		}
	}
	return t
}

// Members returns, for each label below n, the indexes that have it, in order.
func Members(labels []int32, n int) Rows {
	t, next := sized(labels, 1, n)
	for i, label := range labels {
		t.Items[next[label]] = int32(i)
		next[label]++
	}
	return t
}

// sized returns n rows with room for each mention of their number, and where each
// starts. It counts every step-th mention.
func sized(mentions []int32, step, n int) (r Rows, next []int32) {
	starts := make([]int32, n+2)
	for i := 0; i < len(mentions); i += step {
		starts[mentions[i]+2]++
	}
	for i := range n {
		starts[i+2] += starts[i+1]
	}
	// Filling a row moves its cursor to the start of the next.
	return Rows{starts[:n+1], memory.Make[int32](len(mentions) / step)}, starts[1:]
}

// Identity returns the numbers below n.
func Identity(n int) []int32 {
	numbers := memory.Make[int32](n)
	for i := range numbers {
		numbers[i] = int32(i)
	}
	return numbers
}

// Sum adds up weights.
func Sum[W int32 | int64](weights []W) (sum int64) {
	for _, w := range weights {
		sum += int64(w)
	}
	return sum
}

// SumBy adds up weights by their labels, which are below n. It skips negative labels.
func SumBy(weights []int64, labels []int32, n int) []int64 {
	sums := make([]int64, n)
	for i, label := range labels {
		if label >= 0 {
			sums[label] += weights[i]
		}
	}
	return sums
}

// Scaled returns weights of at least 1 in about the same proportions, whose sums
// have room in an int32.
func Scaled(weights []int32) []int32 {
	if weights == nil {
		return nil
	}
	shift := max(0, bits.Len64(uint64(Sum(weights)))-30)
	scaled := make([]int32, len(weights))
	for i, w := range weights {
		scaled[i] = max(1, w>>shift)
	}
	return scaled
}

func saturated(w int64) int32 { return int32(min(w, math.MaxInt32)) }

// Mix scrambles a number.
func Mix(x uint64) uint64 {
	x = (x ^ x>>31) * 0x9e3779b97f4a7c15
	x = (x ^ x>>29) * 0xbf58476d1ce4e5b9
	return x ^ x>>32
}

// FromPairs returns n rows, of which row pairs[2i] holds pairs[2i+1].
func FromPairs(pairs []int32, n int) Rows {
	rows, next := sized(pairs, 2, n)
	for i := 0; i < len(pairs); i += 2 {
		rows.Items[next[pairs[i]]] = pairs[i+1]
		next[pairs[i]]++
	}
	return rows
}
