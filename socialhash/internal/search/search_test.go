package search

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/hashloom/hashloom/internal/testenv"
	"github.com/hashloom/hashloom/socialhash/internal/graph"
)

// Rows, shares and their updates must give what counting the pins afresh gives.
func TestRatingsMatchCounting(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		const n = 40
		random, k := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), rapid.Int32Range(2, 70).Draw(t, "groups")
		pins, groups := graph.Rows{Starts: []int32{0}}, make([]int32, n)
		var weights []int32
		for range 60 {
			for range 2 + random.IntN(25) {
				pins.Items = append(pins.Items, random.Int32N(n))
			}
			pins.EndRow()
			weights = append(weights, 1+random.Int32N(600))
		}
		h := graph.FromNets(&pins, weights, slices.Repeat([]int64{1}, n), graph.Identity(n), n)
		s := ForNets(h, groups, NewBounds(int(k), n), false)
		s.Focus(0.4)
		for range 100 {
			v, want, got := random.Int32N(n), make([]int64, k), graph.NewTally(int(k))
			for _, net := range h.Nets.Row(v) {
				counts := make([]int32, k)
				for _, u := range h.Pins.Row(net) {
					counts[groups[u]]++
				}
				counts[groups[v]]--
				for g, count := range counts {
					want[g] += int64(h.NetWeights[net]) * int64(s.worth(count))
				}
			}
			s.rate(v, got)
			testenv.Equal(t, "worths", got.Sums, want)
			got.Clear()
			testenv.Equal(t, "what is left", slices.Max(got.Sums), 0)
			s.Search.move(v, random.Int32N(k), 0)
		}
	})
}
