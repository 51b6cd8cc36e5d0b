// Package adapter plugs a placement table into Redis and memcached clients. Its
// types satisfy those clients' interfaces without importing them.
//
// All are safe for concurrent use, and their lookups do not allocate.
package adapter

import (
	"cmp"
	"slices"

	"github.com/hashloom/hashloom/placement"
)

// A RedisRing is a ConsistentHash for the Ring client of go-redis, v8 or v9:
//
//	redis.NewRing(&redis.RingOptions{
//		Addrs: adapter.RedisAddrs(table),
//		NewConsistentHash: func(live []string) redis.ConsistentHash {
//			return adapter.NewRedisRing(table, live)
//		},
//	})
//
// go-redis reduces a key to its {hash tag} before it asks.
type RedisRing struct {
	table *placement.Table
	names []string // by node; empty unless it is live
}

// RedisAddrs returns the address of each node that takes keys, by name. A node
// without an address is dialled by its name.
func RedisAddrs(table *placement.Table) map[string]string {
	addrs := map[string]string{}
	for node := range table.Nodes() {
		if !node.Drained {
			addrs[node.Name] = cmp.Or(node.Addr, node.Name)
		}
	}
	return addrs
}

// NewRedisRing places keys as table does with all nodes drained but the live
// ones. If the algorithm cannot do without a node, its keys have no shard.
func NewRedisRing(table *placement.Table, live []string) *RedisRing {
	live = slices.Sorted(slices.Values(live))
	nodes := slices.Collect(table.Nodes())
	r := &RedisRing{table: table, names: make([]string, len(nodes))}
	someDown := false
	for i, node := range nodes {
		if _, isLive := slices.BinarySearch(live, node.Name); isLive {
			r.names[i] = node.Name
		} else if !node.Drained {
			nodes[i].Drained, someDown = true, true
		}
	}
	if someDown {
		if rest, err := placement.New(nodes, table.Config()); err == nil {
			r.table = rest
		}
	}
	return r
}

// Get returns the name of the shard that owns key, or "" if there is none, which
// go-redis reports as an error.
func (r *RedisRing) Get(key string) string { return r.names[r.table.Index(key)] }
