package hashtable

import (
	"cmp"
	"hash/maphash"
	"iter"
	"math/bits"
	"math/rand/v2"
)

// A Chained is a hash table with separate chaining. A bin of more than eight
// entries becomes a balanced tree, so an operation is O(log n) even if every key
// has the same hash.
type Chained[K, V any] struct {
	bins    []bin[K, V] // chosen by the top bits of a hash, so all entries are in one order
	count   int
	hashKey func(maphash.Seed, K) uint64
	keySeed maphash.Seed
	seed    uint64
	compare func(a, b K) int
}

// NewChained returns a table with room for sizeHint entries. Keys compare as in
// [cmp.Compare], so all NaNs are one key.
func NewChained[K cmp.Ordered, V any](sizeHint int) *Chained[K, V] {
	return NewChainedFunc[K, V](sizeHint, func(seed maphash.Seed, key K) uint64 {
		if isNaN(key) {
			return 0
		}
		return maphash.Comparable(seed, key)
	}, cmp.Compare[K])
}

// NewChainedFunc is [NewChained] with the caller's hash and order. Keys that
// compare as 0 must have the same hash.
func NewChainedFunc[K, V any](sizeHint int, hash func(maphash.Seed, K) uint64, compare func(a, b K) int) *Chained[K, V] {
	return &Chained[K, V]{
		bins:    make([]bin[K, V], slotsFor(sizeHint)),
		hashKey: hash, keySeed: maphash.MakeSeed(), seed: rand.Uint64(), compare: compare,
	}
}

func (c *Chained[K, V]) target(key K) target[K] {
	return target[K]{scramble(c.hashKey(c.keySeed, key), c.seed), key, c.compare}
}

func (c *Chained[K, V]) index(hash uint64) int {
	index, _ := bits.Mul64(hash, uint64(len(c.bins)))
	return int(index)
}

// Get returns the value of key, and whether the table has it.
func (c *Chained[K, V]) Get(key K) (value V, ok bool) {
	t := c.target(key)
	if n := c.bins[c.index(t.hash)].find(t); n != nil {
		return n.value, true
	}
	return value, false
}

// Put sets the value of key.
func (c *Chained[K, V]) Put(key K, value V) {
	t := c.target(key)
	b := &c.bins[c.index(t.hash)]
	if n := b.find(t); n != nil {
		n.key, n.value = key, value
		return
	}
	b.insert(t, &node[K, V]{hash: t.hash, key: key, value: value, height: 1})
	if c.count++; c.count > len(c.bins)/4*3 {
		c.resize(2 * len(c.bins))
	}
}

// Delete removes key, and reports whether the table had it.
func (c *Chained[K, V]) Delete(key K) bool {
	t := c.target(key)
	b := &c.bins[c.index(t.hash)]
	if b.find(t) == nil {
		return false
	}
	b.remove(t)
	if c.count--; c.count < len(c.bins)/8 && len(c.bins) > minSlots {
		c.resize(len(c.bins) / 2)
	}
	return true
}

func (c *Chained[K, V]) resize(size int) {
	nodes := make([]*node[K, V], 0, c.count)
	for _, b := range c.bins {
		nodes = b.root.appendTo(nodes)
	}
	c.bins = make([]bin[K, V], size)
	for len(nodes) > 0 {
		index, n := c.index(nodes[0].hash), 1
		for n < len(nodes) && c.index(nodes[n].hash) == index {
			n++
		}
		c.bins[index].link(nodes[:n])
		nodes = nodes[n:]
	}
}

// Len returns the number of entries.
func (c *Chained[K, V]) Len() int { return c.count }

// All iterates as [Map.All] does.
func (c *Chained[K, V]) All() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for n := c.firstFrom(0); n != nil && yield(n.key, n.value); {
			// Going on from the key, not the node, survives any change.
			index := c.index(n.hash)
			if n = c.bins[index].after(target[K]{n.hash, n.key, c.compare}); n == nil {
				n = c.firstFrom(index + 1)
			}
		}
	}
}

func (c *Chained[K, V]) firstFrom(index int) *node[K, V] {
	for _, b := range c.bins[index:] {
		if b.root != nil {
			return b.root.least()
		}
	}
	return nil
}

// Keys iterates as [Map.All] does.
func (c *Chained[K, V]) Keys() iter.Seq[K] { return keys(c.All()) }

// Values iterates as [Map.All] does.
func (c *Chained[K, V]) Values() iter.Seq[V] { return values(c.All()) }
