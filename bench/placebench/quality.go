package placebench

import (
	"fmt"

	"github.com/hashloom/hashloom/bench/harness"
	"github.com/hashloom/hashloom/placement"
)

func quality(s *harness.Suite, keys harness.Keys) {
	for _, n := range nodeCounts[:s.Size(3, 1)] {
		if row := fmt.Sprintf("slots load above the mean, %d nodes", n); s.Wants(row) {
			s.Compare(row, harness.Percent, excessLoad(s, placement.Slots, n), "ring of 100 points", excessLoad(s, placement.Ring, n), 2)
		}
	}
	if row := "slots keys moved between untouched nodes"; s.Wants(row) {
		s.AtMost(row, harness.Count, needlessMoves(s, keys.Strings), 0)
	}
}

// excessLoad returns the median over sets of names of the fullest node's exact share.
func excessLoad(s *harness.Suite, algorithm placement.Algorithm, n int) float64 {
	excess := make([]float64, s.Size(31, 1))
	for set := range excess {
		excess[set] = newTable(hosts(n, set), algorithm).Spread(nil).PeakToMean() - 1
	}
	return harness.Median(excess)
}

// needlessMoves counts over a join and a leave at each size, building every table anew.
func needlessMoves(s *harness.Suite, keys []string) (moves float64) {
	for _, n := range nodeCounts[:s.Size(3, 1)] {
		names := hosts(n+1, 0)
		all := newTable(names, placement.Slots)
		for touched, rest := range map[string][]string{names[0]: names[1:], names[n]: names[:n]} {
			fewer := newTable(rest, placement.Slots)
			for _, key := range keys {
				if owner := all.Locate(key).Name; owner != touched && owner != fewer.Locate(key).Name {
					moves++
				}
			}
		}
	}
	return moves
}
