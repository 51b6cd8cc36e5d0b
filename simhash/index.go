package simhash

import (
	"cmp"
	"slices"
)

const (
	blocks    = 4
	blockBits = 64 / blocks
)

// A Match is a key with the distance of its fingerprint.
type Match[K comparable] struct {
	Key      K
	Distance int
}

// An Index finds every fingerprint within a distance of a given one. Changes
// show at once. The zero value is empty. Queries may run concurrently with each
// other, but not with a change.
//
// Fingerprints are filed under each of their four quarters. Within distance k one
// quarter differs in at most k/4 bits, so a query reads few of the 65,536 buckets
// of a quarter: 4 in all up to distance 3, 68 up to 7, and 548 up to 11.
type Index[K comparable] struct {
	filings map[K]filing
	buckets map[uint32][]entry[K]
}

// A filing says where a key is, so that deleting it searches no bucket.
type filing struct {
	fingerprint Fingerprint
	places      [blocks]uint32
}

type entry[K comparable] struct {
	fingerprint Fingerprint
	key         K
}

func quarter(f Fingerprint, block int) Fingerprint {
	return f >> (block * blockBits) & (1<<blockBits - 1)
}

func bucketOf(f Fingerprint, block int) uint32 {
	return uint32(block<<blockBits) | uint32(quarter(f, block))
}

// Len returns the number of keys.
func (ix *Index[K]) Len() int { return len(ix.filings) }

// Insert gives key the fingerprint, in place of any that it had.
func (ix *Index[K]) Insert(key K, f Fingerprint) {
	if ix.buckets == nil {
		ix.filings, ix.buckets = map[K]filing{}, map[uint32][]entry[K]{}
	}
	ix.Delete(key)
	filed := filing{fingerprint: f}
	for block := range blocks {
		bucket := bucketOf(f, block)
		entries := ix.buckets[bucket]
		ix.buckets[bucket], filed.places[block] = append(entries, entry[K]{f, key}), uint32(len(entries))
	}
	ix.filings[key] = filed
}

// Delete removes key, and reports whether it was there.
func (ix *Index[K]) Delete(key K) bool {
	filed, found := ix.filings[key]
	if !found {
		return false
	}
	for block, at := range filed.places {
		bucket := bucketOf(filed.fingerprint, block)
		entries := ix.buckets[bucket]
		last := len(entries) - 1
		moved := ix.filings[entries[last].key]
		entries[at], moved.places[block] = entries[last], at
		ix.filings[entries[last].key] = moved
		ix.buckets[bucket] = slices.Delete(entries, last, last+1)
	}
	delete(ix.filings, key)
	return true
}

// Within appends the keys whose fingerprints differ from f in at most distance
// bits, the nearest first.
func (ix *Index[K]) Within(dst []Match[K], f Fingerprint, distance int) []Match[K] {
	start := len(dst)
	for block := range blocks {
		dst = ix.probe(dst, query{f, distance, block}, bucketOf(f, block), 0, distance/blocks)
	}
	slices.SortStableFunc(dst[start:], func(a, b Match[K]) int { return cmp.Compare(a.Distance, b.Distance) })
	return dst
}

type query struct {
	fingerprint     Fingerprint
	distance, block int
}

// probe searches a bucket, and those that differ from it in up to flips bits from firstBit on.
func (ix *Index[K]) probe(dst []Match[K], q query, bucket uint32, firstBit, flips int) []Match[K] {
	for _, e := range ix.buckets[bucket] {
		if distance := Distance(e.fingerprint, q.fingerprint); distance <= q.distance && !q.foundEarlier(e.fingerprint) {
			dst = append(dst, Match[K]{e.key, distance})
		}
	}
	for bit := firstBit; flips > 0 && bit < blockBits; bit++ {
		dst = ix.probe(dst, q, bucket^1<<bit, bit+1, flips-1)
	}
	return dst
}

func (q query) foundEarlier(f Fingerprint) bool {
	for block := range q.block {
		if Distance(quarter(f, block), quarter(q.fingerprint, block)) <= q.distance/blocks {
			return true
		}
	}
	return false
}
