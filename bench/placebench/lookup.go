package placebench

import (
	"fmt"
	"slices"

	"github.com/hashloom/hashloom/bench/harness"
	"github.com/hashloom/hashloom/placement"
)

// A rival is a peer with its targets at 10, 100 and 1,000 nodes.
type rival struct {
	name    string
	lookups func(names []string, keys harness.Keys) harness.Loop
	targets [3]float64
}

func everywhere(target float64) [3]float64 { return [3]float64{target, target, target} }

// locating must not be inlined: calls in the copy of its closure would not be.
//
//go:noinline
func locating(table *placement.Table, keys []string) harness.Loop {
	return harness.Over(keys, func(keys []string) (sum int) {
		for _, key := range keys {
			sum += len(table.Locate(key).Name)
		}
		return sum
	})
}

// raceLookups runs one row for each number of nodes.
func raceLookups(s *harness.Suite, algorithm placement.Algorithm, keys harness.Keys, keysName string, rivals ...rival) {
	for i, n := range nodeCounts[:s.Size(3, 1)] {
		names := hosts(n, 0)
		var peers []harness.Peer
		for _, r := range rivals {
			peers = append(peers, harness.Peer{Name: r.name, Target: r.targets[i], Loop: func() harness.Loop { return r.lookups(names, keys) }})
		}
		s.Race(fmt.Sprintf("%s lookup, %d nodes, %s", algorithm, n, keysName),
			func() harness.Loop { return locating(newTable(names, algorithm), keys.Strings) }, peers...)
	}
}

// lookups races each algorithm. Most targets hold only for the usual keys.
func lookups(s *harness.Suite, keys harness.Keys, keysName string, usual bool) {
	target := func(targets [3]float64) [3]float64 {
		if usual {
			return targets
		}
		return [3]float64{}
	}
	buraksezer := rival{"buraksezer/consistent", func(names []string, keys harness.Keys) harness.Loop {
		return buraksezerLookups(newBuraksezer(names), keys.Bytes)
	}, everywhere(3)}
	if usual {
		buraksezer.targets = everywhere(4)
	}
	raceLookups(s, placement.Slots, keys, keysName, buraksezer, rival{"Dapr", daprLookups, target(everywhere(50))})
	raceLookups(s, placement.Ring, keys, keysName, rival{"groupcache", groupcacheLookups, target(everywhere(8))})
	raceLookups(s, placement.Maglev, keys, keysName, rival{"kkdai/maglev", kkdaiLookups, target(everywhere(6))})
	raceLookups(s, placement.Rendezvous, keys, keysName, rival{"dgryski/go-rendezvous", rendezvousLookups, target([3]float64{3, 8, 15})})
	raceLookups(s, placement.Jump, keys, keysName, rival{name: "dgryski/go-jump", lookups: jumpLookups})
}

func parallelLookups(s *harness.Suite, keys harness.Keys) {
	half := len(keys.Strings) / 2
	for _, n := range nodeCounts[:s.Size(3, 1)] {
		s.Race(fmt.Sprintf("slots lookup on two goroutines, %d nodes", n),
			func() harness.Loop {
				table := newTable(hosts(n, 0), placement.Slots)
				return harness.OnTwoGoroutines(locating(table, keys.Strings[:half]), locating(table, keys.Strings[half:]))
			},
			harness.Peer{Name: "buraksezer/consistent", Target: 6, Loop: func() harness.Loop {
				c := newBuraksezer(hosts(n, 0))
				return harness.OnTwoGoroutines(buraksezerLookups(c, keys.Bytes[:half]), buraksezerLookups(c, keys.Bytes[half:]))
			}})
	}
}

// otherLookups times the other ways to the default lookup, at 100 nodes.
func otherLookups(s *harness.Suite, keys harness.Keys) {
	names := hosts(100, 0)
	table := newTable(names, placement.Slots)
	peer := harness.Peer{Name: "buraksezer/consistent", Loop: func() harness.Loop { return buraksezerLookups(newBuraksezer(names), keys.Bytes) }}
	s.Race("slots lookup through a Locator, 100 nodes", func() harness.Loop { return throughLocator(table, keys.Strings) }, peer)
	s.Race("slots lookup in batches, 100 nodes", func() harness.Loop {
		owners := make([]*placement.Node, 256)
		return harness.Over(keys.Strings, func(keys []string) (sum int) {
			for batch := range slices.Chunk(keys, len(owners)) {
				table.LocateBatch(batch, owners)
				sum += len(owners[0].Name)
			}
			return sum
		})
	}, peer)
}

//go:noinline
func throughLocator(locator placement.Locator, keys []string) harness.Loop {
	return harness.Over(keys, func(keys []string) (sum int) {
		for _, key := range keys {
			sum += len(locator.Locate(key).Name)
		}
		return sum
	})
}

func replicas(s *harness.Suite, keys harness.Keys) {
	const copies = 3
	for _, algorithm := range []placement.Algorithm{placement.Slots, placement.Ring} {
		for _, n := range nodeCounts[:s.Size(3, 1)] {
			s.Race(fmt.Sprintf("%s, 3 replicas, %d nodes", algorithm, n),
				func() harness.Loop {
					table, list := newTable(hosts(n, 0), algorithm), make([]*placement.Node, copies)
					loop := harness.Over(keys.Strings, func(keys []string) (sum int) {
						for _, key := range keys {
							sum += len(table.Replicas(list[:0], key, copies))
						}
						return sum
					})
					loop(len(keys.Strings)) // a slot's first list is slower: see the docs
					return loop
				},
				harness.Peer{Name: "serialx/hashring", Loop: func() harness.Loop {
					ring := newSerialx(hosts(n, 0), 100)
					return harness.Over(keys.Strings, func(keys []string) (sum int) {
						for _, key := range keys {
							list, _ := ring.GetNodes(key, copies)
							sum += len(list)
						}
						return sum
					})
				}})
		}
	}
}
