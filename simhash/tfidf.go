package simhash

import (
	"math/bits"
	"slices"
)

// A TFIDF weighs a feature by how often it is in a document and how rare it is in
// a corpus. Fingerprints compare only if they were weighed after the same calls to
// Add. The zero value is an empty corpus. Add must not run concurrently with other calls.
type TFIDF struct {
	documents uint64
	holding   map[uint64]uint64 // by feature, the documents that have it
}

// Add counts a document as part of the corpus.
func (t *TFIDF) Add(features []uint64) {
	if t.holding == nil {
		t.holding = map[uint64]uint64{}
	}
	t.documents++
	for _, hash := range slices.Compact(sortedCopy(features)) {
		t.holding[hash]++
	}
}

// Append appends each distinct feature of a document, with its count times
// 1 + log2((1+documents) / (1+documents that have it)) as the weight.
func (t *TFIDF) Append(dst []Feature, features []uint64) []Feature {
	all := log2(1 + t.documents)
	for sorted := sortedCopy(features); len(sorted) > 0; {
		hash, count := sorted[0], 1
		for count < len(sorted) && sorted[count] == hash {
			count++
		}
		rarity := one + all - log2(1+t.holding[hash])
		dst, sorted = append(dst, Feature{hash, float64(uint64(count)*rarity) / one}), sorted[count:]
	}
	return dst
}

func sortedCopy(features []uint64) []uint64 {
	features = slices.Clone(features)
	slices.Sort(features)
	return features
}

const one = 1 << 16

// log2 returns the logarithm in units of 1/one. Integers make it the same on every CPU.
func log2(n uint64) uint64 {
	result, x := uint64(bits.Len64(n)-1), n<<bits.LeadingZeros64(n)
	for range bits.Len(one - 1) {
		x, _ = bits.Mul64(x, x)
		result = result<<1 | x>>63
		x <<= 1 - x>>63
	}
	return result
}
