package socialbench

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/hashloom/hashloom/bench/harness"
	"github.com/hashloom/hashloom/placement"
	"github.com/hashloom/hashloom/socialhash"
)

// workload returns the graph with a random share of its edges.
func (g graph) workload(share float64) *socialhash.Workload {
	random, b := rand.New(rand.NewPCG(1, 4)), new(socialhash.Builder)
	for _, e := range g.edges {
		if u, v := e.ends(); random.Float64() < share {
			b.AddEdge(b.Object(strconv.Itoa(u)), b.Object(strconv.Itoa(v)), 1)
		}
	}
	return harness.Must(b.Build())
}

func movedShare(a, previous *socialhash.Assignment) float64 {
	moved := 0
	for move := range a.Moves(previous) {
		if !move.New {
			moved++
		}
	}
	return float64(moved) / float64(previous.Len())
}

func (b bench) adapt(name string, graphs func() []graph) {
	row := "previous, " + name
	if !b.Wants(row) || len(graphs()) == 0 {
		return
	}
	s := series{}
	for _, g := range graphs() {
		before, after := g.workload(1/1.05), g.workload(1)
		for _, k := range b.groupCounts() {
			old := partition(before, socialhash.Config{Groups: k})
			adapted, fresh := partition(after, socialhash.Config{Groups: k, Previous: old}), partition(after, socialhash.Config{Groups: k})
			s.add("moved", movedShare(adapted, old))
			s.add("fanout", after.Score(adapted).Fanout/after.Score(fresh).Fanout)
			if k == 8 {
				grown := partition(after, socialhash.Config{Groups: 10, Previous: fresh})
				s.add("grown moved", movedShare(grown, fresh))
				s.add("grown fanout", after.Score(grown).Fanout/after.Score(partition(after, socialhash.Config{Groups: 10})).Fanout)
			}
		}
	}
	b.AtMost(row+", 5% new edges: the most objects moved", harness.Percent, slices.Max(s["moved"]), 0.02)
	b.AtMost(row+", 5% new edges: fanout over a fresh run's", ratio, s.mean("fanout"), 1.02)
	b.Figure(row+", 5% new edges: the worst case", ratio, slices.Max(s["fanout"]))
	b.Figure(row+", 8 groups to 10: objects moved", harness.Percent, s.mean("grown moved"))
	b.Figure(row+", 8 groups to 10: fanout over a fresh run's", ratio, s.mean("grown fanout"))
}

// The simulated day has a round each quarter of an hour.
const (
	dayGroups, dayNodes, dayRounds = 256, 12, 96
	cpuCapacity, storageCapacity   = 50, 32
)

// dayLoads returns CPU and storage by round and group. CPU follows the sun, with noise, and
// eight related groups run five times as hot for three hours.
func dayLoads() [][][]float64 {
	random := rand.New(rand.NewPCG(1, 5))
	loads := make([][][]float64, dayRounds)
	for g := range dayGroups {
		cpu, storage, phase := math.Exp(0.4*random.NormFloat64()), 0.7+0.6*random.Float64(), float64(g)/dayGroups/4
		for round := range loads {
			now := cpu * (1 + 0.4*math.Sin(2*math.Pi*(float64(round)/dayRounds+phase))) * (0.9 + 0.2*random.Float64())
			if g/8 == 12 && round >= 30 && round < 42 {
				now *= 5
			}
			loads[round] = append(loads[round], []float64{now, storage * (1 + float64(round)/2000)})
		}
	}
	return loads
}

// packGreedily puts the busiest groups first, each on the node that it leaves least full.
func packGreedily(loads [][]float64, nodes []placement.Node) []string {
	order := make([]int, len(loads))
	for g := range order {
		order[g] = g
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(loads[b][0], loads[a][0]) })
	owners, cpu, storage := make([]string, len(loads)), make([]float64, len(nodes)), make([]float64, len(nodes))
	for _, g := range order {
		full := func(n int) float64 {
			return max((cpu[n]+loads[g][0])/cpuCapacity, (storage[n]+loads[g][1])/storageCapacity)
		}
		best := 0
		for n := range nodes {
			if full(n) < full(best) {
				best = n
			}
		}
		owners[g], cpu[best], storage[best] = nodes[best].Name, cpu[best]+loads[g][0], storage[best]+loads[g][1]
	}
	return owners
}

func movedLoad(loads [][]float64, from, to []string) (cpu float64) {
	for g := range from {
		if from[g] != to[g] {
			cpu += loads[g][0]
		}
	}
	return cpu
}

// isWithinBounds checks the plan's own claim, and the capacities against the loads as measured.
func isWithinBounds(plan *socialhash.Plan, loads [][]float64) bool {
	cpu, storage := map[string]float64{}, map[string]float64{}
	for g, node := range plan.Owners {
		cpu[node], storage[node] = cpu[node]+loads[g][0], storage[node]+loads[g][1]
		if cpu[node] > cpuCapacity || storage[node] > storageCapacity {
			return false
		}
	}
	return plan.Level
}

func (b bench) day() {
	const row = "a simulated day"
	if !b.Wants(row) {
		return
	}
	var all []placement.Node
	for n := range dayNodes {
		all = append(all, placement.Node{Name: "node-" + strconv.Itoa(n),
			Labels: map[string]string{"cpu": strconv.Itoa(cpuCapacity), "storage": strconv.Itoa(storageCapacity)}})
	}
	groups, config := make([]socialhash.Group, dayGroups), socialhash.BalanceConfig{Dimensions: []string{"cpu", "storage"}}
	var ours, theirs, outOfBounds, returns float64
	var last, lastGreedy []string
	for round, loads := range dayLoads() {
		nodes := all
		if round >= 60 && round < 80 {
			nodes = all[1:]
		}
		for g := range groups {
			groups[g].History = append(groups[g].History, loads[g])
		}
		plan, greedy := harness.Must(socialhash.Balance(context.Background(), nodes, groups, config)), packGreedily(loads, nodes)
		ours, theirs = ours+movedLoad(loads, last, plan.Owners), theirs+movedLoad(loads, lastGreedy, greedy)
		if !isWithinBounds(plan, loads) {
			outOfBounds++
		}
		for _, t := range plan.Transfers {
			if slices.ContainsFunc(config.Previous[max(0, round-4):], func(owners []string) bool { return owners[t.Group] == t.To }) {
				returns++
			}
		}
		last, lastGreedy, config.Previous = plan.Owners, greedy, append(config.Previous, plan.Owners)
	}
	b.AtMost(row+": rounds with a node out of bounds", harness.Count, outOfBounds, 0)
	b.Compare(row+": load moved", harness.Count, ours, "fresh greedy packing", theirs, 2)
	b.Figure(row+": groups moved back within an hour", harness.Count, returns)
}
