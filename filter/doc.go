// Package filter answers "have I seen this key?" in about ten bits a key,
// however long the keys are.
//
//   - [Bloom] takes keys up to a planned capacity.
//   - [Concurrent] is the same for many goroutines.
//   - [Scalable] grows as keys come, and keeps its rate.
//   - [Fuse] holds a fixed list in the least space.
//
// A [Builder] makes any of them from a stream of unknown length. [Save], [Open]
// and [Update] keep them in files, and package redisfilter shares one between
// machines.
//
// # Guarantee
//
// A key that was added is always found. A key that was not is found by mistake at
// no more than the rate asked for, while the filter is within its capacity. The
// same [Config] and keys give the same bits in every release and on every CPU.
// The hash is therefore public: someone who chooses keys can find false positives.
//
// # Cost
//
// A Bloom filter reads one cache line for a key, and takes 10.1 bits a key at 1%.
// A fuse filter reads three, and takes about 8. Batch calls overlap those reads,
// and are several times faster once a filter outgrows the cache. No query allocates.
//
// # Concurrency
//
// Any number of goroutines may query a filter while none adds to it. Only a
// Concurrent may be added to while it is in other use.
package filter
