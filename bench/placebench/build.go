package placebench

import (
	dapr "github.com/dapr/dapr/pkg/placement/hashing"

	"github.com/hashloom/hashloom/bench/harness"
	"github.com/hashloom/hashloom/placement"
)

func building(s *harness.Suite) {
	grown := hosts(s.Size(1000, 10)+1, 0)
	names, joiner := grown[:len(grown)-1], grown[len(grown)-1]
	repeat := func(operation func()) func() harness.Loop {
		return func() harness.Loop { return harness.Repeat(operation) }
	}

	s.Race("slots build, 1000 nodes", repeat(func() { newTable(names, placement.Slots) }),
		harness.Peer{Name: "Dapr", Target: 10, Loop: repeat(func() { newDapr(names, dapr.NewVirtualNodesCache()) })})

	// Dapr adds a node by building again, with the hashes of the others cached.
	table, cache := newTable(names, placement.Slots), dapr.NewVirtualNodesCache()
	s.Race("slots add one node, 1000 nodes", repeat(func() { harness.Must(table.With(placement.Node{Name: joiner})) }),
		harness.Peer{Name: "Dapr", Target: 100, Loop: repeat(func() { newDapr(grown, cache) })})
	s.Race("slots remove one node, 1000 nodes", repeat(func() { harness.Must(table.Without(names[0])) }),
		harness.Peer{Name: "Dapr", Loop: repeat(func() { newDapr(names[1:], cache) })})

	if row := "slots memory, 1000 nodes"; s.Wants(row) {
		s.AtMost(row, harness.KiB, harness.HeldBytes(func() *placement.Table { return newTable(names, placement.Slots) }), 640<<10)
	}
}
