// Package hashtable has hash tables for what Go's built-in map does badly or not
// at all. For anything else, use the built-in map.
//
//   - [Map] looks up a batch of keys with their cache misses overlapped, and gives
//     memory back as entries are deleted.
//   - [FuncMap] takes the caller's hash and equality, for keys such as slices.
//   - [Chained] stays O(log n) even if every key has the same hash.
//   - [Pool] inserts, deletes and picks a uniformly random key.
//   - [Seen] remembers byte strings compactly, to drop repeats from a stream.
//
// # Guarantee
//
// Every table is seeded at random, so the order of iteration differs from run to
// run and cannot be foreseen from outside. The zero values are not usable.
//
// # Cost
//
// Operations are O(1) expected, and amortised where they resize: a resize moves
// all entries at once. Only resizing allocates, except that Chained allocates a
// node for each entry.
//
// # Concurrency
//
// Any number of goroutines may read a table while none changes it.
// [Pool.Random] counts as a change.
package hashtable
