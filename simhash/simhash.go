// Package simhash sums weighted features up in 64 bits, so that alike documents
// differ in few of them, and finds the near fingerprints among many (Charikar, 2002).
//
// The share of differing bits estimates the angle between two vectors of weights,
// over pi. It is a rougher guide than MinHash, in a sixty-fourth of the space.
// Fingerprints are the same in every release and on every CPU.
//
// Features are hashes that look random, such as package shingle makes. Time is
// linear in their number. The functions are safe for concurrent use.
package simhash

import (
	"math/bits"
	"slices"
)

// A Fingerprint stands for a document. It is 0 for one without features.
type Fingerprint uint64

// Distance returns the number of bits in which two fingerprints differ.
func Distance(a, b Fingerprint) int { return bits.OnesCount64(uint64(a ^ b)) }

// Of returns the fingerprint of features that weigh as much as they occur.
func Of(features []uint64) (f Fingerprint) {
	if len(features) <= maxRun {
		// Adding this sets the top bit of a count that is above half.
		const ones = 0x0101010101010101
		bias := uint64(127-len(features)/2) * ones
		for i, counts := range countBits(features) {
			f |= Fingerprint((counts+bias)>>7&ones) << i
		}
		return f
	}
	var totals [64]int
	for run := range slices.Chunk(features, maxRun) {
		for i, counts := range countBits(run) {
			for bit := i; bit < 64; bit, counts = bit+8, counts>>8 {
				totals[bit] += int(counts & 0xff)
			}
		}
	}
	for bit, count := range totals {
		f |= Fingerprint(uint64(len(features)-2*count)>>63) << bit
	}
	return f
}

const maxRun = 255

// countBitsGo returns, in byte j of word i, how many hashes have bit 8j+i. It
// counts side by side in nibbles, for as long as they cannot overflow.
func countBitsGo(run []uint64) (counts [8]uint64) {
	const nibbles, bytes = 0x1111111111111111, 0x0f0f0f0f0f0f0f0f
	for ; len(run) > 0; run = run[min(15, len(run)):] {
		var n0, n1, n2, n3 uint64
		for _, hash := range run[:min(15, len(run))] {
			n0, n1, n2, n3 = n0+hash&nibbles, n1+hash>>1&nibbles, n2+hash>>2&nibbles, n3+hash>>3&nibbles
		}
		for i, narrow := range [4]uint64{n0, n1, n2, n3} {
			counts[i] += narrow & bytes
			counts[i+4] += narrow >> 4 & bytes
		}
	}
	return counts
}

// A Feature is a hash with its weight, which must be finite.
type Feature struct {
	Hash   uint64
	Weight float64
}

// Weighted returns the fingerprint of features with weights of the caller's, or of a [TFIDF].
func Weighted(features []Feature) Fingerprint {
	var totals [64]float64
	for _, feature := range features {
		votes := [2]float64{-feature.Weight, feature.Weight}
		for bit := range totals {
			totals[bit] += votes[feature.Hash>>bit&1]
		}
	}
	var f Fingerprint
	for bit, total := range totals {
		if total > 0 {
			f |= 1 << bit
		}
	}
	return f
}
