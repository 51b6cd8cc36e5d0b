package socialbench

import (
	"io"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/hashloom/hashloom/bench/harness"
	"github.com/hashloom/hashloom/placement"
	"github.com/hashloom/hashloom/socialhash"
)

func (b bench) lookup() {
	const row, groups = "lookup, 5M keys", 1024
	if !b.Wants(row) {
		return
	}
	keys, a := harness.RandomKeys(b.Size(5_000_000, 2000), 12, 40).Strings, new(socialhash.Assignment)
	for i, j := range rand.New(rand.NewPCG(1, 6)).Perm(len(keys)) {
		harness.Check(a.Add(keys[j], i%groups))
	}
	table := harness.Must(socialhash.NewTable(a, []placement.Node{{Name: "a"}, {Name: "b"}}, slices.Repeat([]string{"a", "b"}, groups/2)))
	asMap := sync.OnceValue(func() map[string]int32 {
		m := make(map[string]int32, len(keys))
		for key, group := range a.All() {
			m[key] = int32(group)
		}
		return m
	})
	peer := harness.Peer{Name: "Go's map", Loop: func() harness.Loop {
		m := asMap()
		return harness.Over(keys, func(keys []string) (sum int) {
			for _, key := range keys {
				sum += table.Owner(int(m[key])).Weight
			}
			return sum
		})
	}}
	b.Race(row, func() harness.Loop {
		return harness.Over(keys, func(keys []string) (sum int) {
			for _, key := range keys {
				sum += table.Locate(key).Weight
			}
			return sum
		})
	}, peer)
	b.Race(row+", in batches", func() harness.Loop {
		nodes := make([]*placement.Node, 256)
		return harness.Over(keys, func(keys []string) (sum int) {
			for batch := range slices.Chunk(keys, len(nodes)) {
				table.LocateBatch(batch, nodes)
				sum += nodes[0].Weight
			}
			return sum
		})
	}, peer)
	b.Figure(row+": file", harness.MB, float64(harness.Must(table.WriteTo(io.Discard))))
}
