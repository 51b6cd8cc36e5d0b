package placebench

import (
	"fmt"

	dapr "github.com/dapr/dapr/pkg/placement/hashing"

	"github.com/hashloom/hashloom/bench/harness"
	"github.com/hashloom/hashloom/placement"
)

// inFlight is the requests that each node has on average: every acquire follows
// the release of the oldest ticket.
const inFlight = 8

func boundedLoads(s *harness.Suite, keys harness.Keys) {
	half := len(keys.Strings) / 2
	for _, n := range nodeCounts[:s.Size(3, 1)] {
		newBalancer := func() *placement.Balancer {
			return harness.Must(placement.NewBalancer(newTable(hosts(n, 0), placement.Slots), placement.BalancerConfig{}))
		}
		newRing := func() *dapr.Consistent { return newDapr(hosts(n, 0), dapr.NewVirtualNodesCache()) }
		s.Race(fmt.Sprintf("bounded acquire + release, %d nodes", n),
			func() harness.Loop { return acquiring(newBalancer(), keys.Strings, inFlight*n) },
			harness.Peer{Name: "Dapr", Target: 12, Loop: func() harness.Loop { return daprAcquiring(newRing(), keys.Strings, inFlight*n) }})
		s.Race(fmt.Sprintf("bounded acquire + release on two goroutines, %d nodes", n),
			func() harness.Loop {
				b := newBalancer()
				return harness.OnTwoGoroutines(acquiring(b, keys.Strings[:half], inFlight*n/2), acquiring(b, keys.Strings[half:], inFlight*n/2))
			},
			harness.Peer{Name: "Dapr", Loop: func() harness.Loop {
				ring := newRing()
				return harness.OnTwoGoroutines(daprAcquiring(ring, keys.Strings[:half], inFlight*n/2), daprAcquiring(ring, keys.Strings[half:], inFlight*n/2))
			}})
	}
}

//go:noinline
func acquiring(b *placement.Balancer, keys []string, count int) harness.Loop {
	held, oldest := make([]placement.Ticket, count), 0
	return harness.Over(keys, func(keys []string) int {
		for _, key := range keys {
			held[oldest].Release()
			held[oldest] = b.Acquire(key)
			if oldest++; oldest == len(held) {
				oldest = 0
			}
		}
		return oldest
	})
}

//go:noinline
func daprAcquiring(ring *dapr.Consistent, keys []string, count int) harness.Loop {
	held, oldest := make([]string, count), 0
	return harness.Over(keys, func(keys []string) int {
		for _, key := range keys {
			ring.Done(held[oldest])
			held[oldest], _ = ring.GetLeast(key)
			ring.Inc(held[oldest])
			if oldest++; oldest == len(held) {
				oldest = 0
			}
		}
		return oldest
	})
}
