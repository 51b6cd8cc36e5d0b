package placebench

import (
	"github.com/buraksezer/consistent"
	"github.com/cespare/xxhash/v2"
	dapr "github.com/dapr/dapr/pkg/placement/hashing"
	"github.com/dgryski/go-jump"
	"github.com/dgryski/go-rendezvous"
	"github.com/golang/groupcache/consistenthash"
	"github.com/kkdai/maglev"
	"github.com/serialx/hashring"

	"github.com/hashloom/hashloom/bench/harness"
)

// Each peer has its fastest settings: its defaults, and XXH64 where it takes a
// hash function and has no default.

type member string

func (m member) String() string { return string(m) }

type xxh64 struct{}

func (xxh64) Sum64(data []byte) uint64 { return xxhash.Sum64(data) }

func newBuraksezer(names []string) *consistent.Consistent {
	members := make([]consistent.Member, len(names))
	for i, name := range names {
		members[i] = member(name)
	}
	return consistent.New(members, consistent.Config{Hasher: xxh64{}})
}

//go:noinline
func buraksezerLookups(c *consistent.Consistent, keys [][]byte) harness.Loop {
	return harness.Over(keys, func(keys [][]byte) (found int) {
		for _, key := range keys {
			if c.LocateKey(key) != nil {
				found++
			}
		}
		return found
	})
}

const daprPoints = 100

func newDapr(names []string, cache *dapr.VirtualNodesCache) *dapr.Consistent {
	loads := make(map[string]*dapr.Host, len(names))
	for _, name := range names {
		loads[name] = dapr.NewHost(name, "app", 0, 0)
	}
	return dapr.NewFromExisting(loads, daprPoints, cache)
}

func daprLookups(names []string, keys harness.Keys) harness.Loop {
	ring := newDapr(names, dapr.NewVirtualNodesCache())
	return harness.Over(keys.Strings, func(keys []string) (sum int) {
		for _, key := range keys {
			owner, _ := ring.Get(key)
			sum += len(owner)
		}
		return sum
	})
}

func newGroupcache(names []string) *consistenthash.Map {
	ring := consistenthash.New(50, nil)
	ring.Add(names...)
	return ring
}

func groupcacheLookups(names []string, keys harness.Keys) harness.Loop {
	ring := newGroupcache(names)
	return harness.Over(keys.Strings, func(keys []string) (sum int) {
		for _, key := range keys {
			sum += len(ring.Get(key))
		}
		return sum
	})
}

func kkdaiLookups(names []string, keys harness.Keys) harness.Loop {
	table := harness.Must(maglev.NewMaglev(names, 65537))
	return harness.Over(keys.Strings, func(keys []string) (sum int) {
		for _, key := range keys {
			owner, _ := table.Get(key)
			sum += len(owner)
		}
		return sum
	})
}

func rendezvousLookups(names []string, keys harness.Keys) harness.Loop {
	table := rendezvous.New(names, xxhash.Sum64String)
	return harness.Over(keys.Strings, func(keys []string) (sum int) {
		for _, key := range keys {
			sum += len(table.Lookup(key))
		}
		return sum
	})
}

func jumpLookups(names []string, keys harness.Keys) harness.Loop {
	return harness.Over(keys.Strings, func(keys []string) (sum int) {
		for _, key := range keys {
			sum += len(names[jump.Hash(xxhash.Sum64String(key), len(names))])
		}
		return sum
	})
}

func newSerialx(names []string, weight int) *hashring.HashRing {
	weights := map[string]int{}
	for _, name := range names {
		weights[name] = weight
	}
	return hashring.NewWithWeights(weights)
}
