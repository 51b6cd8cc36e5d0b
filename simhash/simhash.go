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
func Of(features []uint64) Fingerprint {
	// Bits are counted side by side in nibbles, then in bytes, each for as long as it cannot overflow.
	const nibbles, bytes = 0x1111111111111111, 0x0f0f0f0f0f0f0f0f
	var ones [64]int
	for run := range slices.Chunk(features, 255) {
		var wide [8]uint64
		for ; len(run) > 0; run = run[min(15, len(run)):] {
			var n0, n1, n2, n3 uint64
			for _, hash := range run[:min(15, len(run))] {
				n0, n1, n2, n3 = n0+hash&nibbles, n1+hash>>1&nibbles, n2+hash>>2&nibbles, n3+hash>>3&nibbles
			}
			for i, narrow := range [4]uint64{n0, n1, n2, n3} {
				wide[i] += narrow & bytes
				wide[i+4] += narrow >> 4 & bytes
			}
		}
		for i, counts := range wide {
			for bit := i; bit < 64; bit, counts = bit+8, counts>>8 {
				ones[bit] += int(counts & 0xff)
			}
		}
	}
	var f Fingerprint
	for bit, count := range ones {
		f |= Fingerprint(uint64(len(features)-2*count)>>63) << bit
	}
	return f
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
