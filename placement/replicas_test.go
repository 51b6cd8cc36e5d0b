package placement_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/hashloom/hashloom/internal/testenv"
	"github.com/hashloom/hashloom/placement"
)

func TestReplicasAreDealtOverZones(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		config := smallConfig(t, native)
		nodes := drawNodes(t, config.Algorithm)
		zoneless := testenv.Must(placement.New(nodes, config))
		zoneOf, active := map[string]string{}, 0
		for i := range nodes {
			nodes[i].Zone = rapid.SampledFrom([]string{"x", "x", "x", "y", "z", ""}).Draw(t, "zone")
			if zoneOf[nodes[i].Name] = nodes[i].Zone; !nodes[i].Drained {
				active++
			}
		}
		table := testenv.Must(placement.New(nodes, config))

		for _, key := range keys(5) {
			want := replicas(zoneless, key, len(nodes)+1)
			testenv.Equal(t, "distinct nodes", []int{len(want), len(tally(want))}, []int{active, active})
			testenv.Equal(t, "first", want[0], table.Locate(key).Name)
			round, met := map[string]int{}, map[string]int{}
			for _, name := range want {
				round[name] = met[zoneOf[name]]
				met[zoneOf[name]]++
			}
			slices.SortStableFunc(want, func(a, b string) int { return round[a] - round[b] })
			for n := -1; n <= active+1; n++ {
				testenv.Equal(t, "replicas", replicas(table, key, n), want[:max(0, min(n, active))])
			}
		}
	})
}

func TestAJoinDisplacesOneCopyAtMost(t *testing.T) {
	for _, algorithm := range append([]placement.Algorithm{placement.Jump}, leastMove...) {
		before, after := build(algorithm, fleet(12)), build(algorithm, fleet(13))
		for _, key := range keys(2000) {
			old := replicas(before, key, 3)
			gained := slices.DeleteFunc(replicas(after, key, 3), func(name string) bool { return slices.Contains(old, name) })
			if len(gained) > 1 {
				t.Fatalf("%s: %s went from %v to %v", algorithm, key, old, replicas(after, key, 3))
			}
		}
	}
}

func TestSecondCopiesSpreadEvenly(t *testing.T) {
	for _, algorithm := range []placement.Algorithm{placement.Slots, placement.Rendezvous, placement.Maglev, placement.Jump} {
		table := build(algorithm, fleet(10))
		var seconds []string
		for _, key := range keys(30_000) {
			seconds = append(seconds, replicas(table, key, 2)[1])
		}
		for name, count := range tally(seconds) {
			near(t, string(algorithm)+" second copies on "+name, float64(count), 3000, 250)
		}
	}
}
