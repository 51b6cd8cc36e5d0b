package placement_test

import (
	"fmt"
	"math"
	"slices"

	"pgregory.net/rapid"

	"github.com/hashloom/hashloom/internal/testenv"
	"github.com/hashloom/hashloom/placement"
)

var (
	native    = []placement.Algorithm{placement.Slots, placement.Ring, placement.Rendezvous, placement.Maglev, placement.Jump, placement.Modulo}
	weighted  = native[:4]
	leastMove = native[:3]
)

func named(names ...string) []placement.Node {
	nodes := make([]placement.Node, len(names))
	for i, name := range names {
		nodes[i].Name = name
	}
	return nodes
}

func numbered(format string, n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprintf(format, i)
	}
	return names
}

func fleet(n int) []placement.Node { return named(numbered("node-%d", n)...) }

func keys(n int) []string { return numbered("key%d", n) }

func build(algorithm placement.Algorithm, nodes []placement.Node) *placement.Table {
	return testenv.Must(placement.New(nodes, placement.Config{Algorithm: algorithm}))
}

func namesOf(nodes []*placement.Node) []string {
	names := make([]string, len(nodes))
	for i, node := range nodes {
		names[i] = node.Name
	}
	return names
}

func replicas(table *placement.Table, key string, n int) []string {
	return namesOf(table.Replicas(nil, key, n))
}

func owners(table *placement.Table, keys []string) []string {
	nodes := make([]*placement.Node, len(keys))
	table.LocateBatch(keys, nodes)
	return namesOf(nodes)
}

func slotOwners(table *placement.Table) (names []string) {
	for _, node := range table.Slots() {
		names = append(names, node.Name)
	}
	return names
}

func tally(names []string) map[string]int {
	counts := map[string]int{}
	for _, name := range names {
		counts[name]++
	}
	return counts
}

func near(t testenv.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Fatalf("%s: got %v, want %v within %v", what, got, want, tolerance)
	}
}

// smallConfig draws parameters at which ties and wrapping round are common.
func smallConfig(t *rapid.T, among []placement.Algorithm) placement.Config {
	config := placement.Config{Algorithm: rapid.SampledFrom(among).Draw(t, "algorithm")}
	switch config.Algorithm {
	case placement.Slots:
		config.SlotBits = rapid.IntRange(8, 10).Draw(t, "bits")
	case placement.Ring:
		config.VNodes = rapid.IntRange(1, 5).Draw(t, "vnodes")
	case placement.Maglev:
		config.TableSize = rapid.SampledFrom([]int{53, 251, 1009}).Draw(t, "size")
	}
	return config
}

func drawNode(t *rapid.T, algorithm placement.Algorithm, heaviest int) placement.Node {
	node := placement.Node{
		Name:    rapid.StringMatching(`[a-c1]{1,4}`).Draw(t, "name"),
		Weight:  1,
		Drained: rapid.IntRange(0, 9).Draw(t, "drained") == 9,
	}
	if slices.Contains(weighted, algorithm) {
		node.Weight = rapid.IntRange(1, heaviest).Draw(t, "weight")
	}
	return node
}

// drawNodes returns distinct nodes of which the first is not drained.
func drawNodes(t *rapid.T, algorithm placement.Algorithm) []placement.Node {
	heaviest := rapid.SampledFrom([]int{1, 1, 3, 500}).Draw(t, "heaviest")
	node := rapid.Custom(func(t *rapid.T) placement.Node { return drawNode(t, algorithm, heaviest) })
	least := rapid.SampledFrom([]int{1, 1, 9, 33}).Draw(t, "least")
	nodes := rapid.SliceOfNDistinct(node, least, 40, func(n placement.Node) string { return n.Name }).Draw(t, "nodes")
	nodes[0].Drained = false
	return nodes
}
