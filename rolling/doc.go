// Package rolling has hashes that slide along their input, and a search for many
// patterns at once.
//
//   - [Prefixes] gives the hash of any substring in constant time.
//   - [Polynomial], [Buzhash] and [Gear] hash each window of a stream in constant
//     time, byte by byte or in batches, without allocating.
//   - [Matcher] finds patterns of mixed lengths, in time linear in the text and
//     the matches.
//
// Polynomial hashes are modulo the prime 2^61-1. With a random base, two different
// strings of the same length n collide with a chance of about n/2^60 at most,
// whoever chose them. Buzhash and gear are faster, and have no such guarantee.
// With the same base or table, a hash is the same in every release and on every CPU.
//
// Prefixes and a Matcher are safe for concurrent use. A sliding hash is not.
package rolling
