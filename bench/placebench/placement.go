// Package placebench measures package placement and hashloom place.
package placebench

import (
	"fmt"

	"github.com/hashloom/hashloom/bench/harness"
	"github.com/hashloom/hashloom/placement"
)

var nodeCounts = []int{10, 100, 1000}

// Placement runs the rows for hashloom's own algorithms.
func Placement(s *harness.Suite) {
	keys := harness.RandomKeys(s.Size(1<<20, 100), 17, 31)
	lookups(s, keys, "17-31 B", true)
	lookups(s, harness.RandomKeys(s.Size(1<<20, 100), 8, 64), "8-64 B", false)
	parallelLookups(s, keys)
	otherLookups(s, keys)
	replicas(s, keys)
	boundedLoads(s, keys)
	building(s)
	quality(s, keys)
	locateCommand(s)
}

// hosts returns n names such as a fleet has. Each set has other names.
func hosts(n, set int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprintf("10.%d.%d.%d:50002", set, i/250, i%250+1)
	}
	return names
}

func nodesNamed(names []string) []placement.Node {
	nodes := make([]placement.Node, len(names))
	for i, name := range names {
		nodes[i].Name = name
	}
	return nodes
}

func newTable(names []string, algorithm placement.Algorithm) *placement.Table {
	return harness.Must(placement.New(nodesNamed(names), placement.Config{Algorithm: algorithm}))
}
