package growthbench

import (
	"io"
	"slices"
	"strconv"

	"github.com/hashloom/hashloom/bench/harness"
	"github.com/hashloom/hashloom/placement"
	"github.com/hashloom/hashloom/placement/adapter"
	"github.com/hashloom/hashloom/socialhash"
)

const probes = 100e3

func tables(algorithm placement.Algorithm) func(*timer, int) {
	return func(t *timer, n int) {
		nodes, keys := list(n, node), list(probes, key)
		var table, more *placement.Table
		var replicas []*placement.Node
		t.whole("New", func() { table = harness.Must(placement.New(nodes, placement.Config{Algorithm: algorithm})) })
		t.whole("With", func() { more = harness.Must(table.With(node(n))) })
		t.whole("Without", func() { harness.Must(table.Without(nodes[n/2].Name)) })
		t.over("Locate", probes, func(i int) { table.Locate(keys[i]) })
		t.over("Replicas, 3", probes, func(i int) { replicas = table.Replicas(replicas[:0], keys[i], 3) })
		t.over("Replicas, all", probes, func(i int) { replicas = table.Replicas(replicas[:0], keys[i], n) })
		t.each("Shares", 1, func(int) { drain2(table.Shares()) })
		t.whole("NewPlan", func() { harness.Must(placement.NewPlan(ctx, table, more, placement.PlanConfig{})) })
		t.whole("NewPlan, 3 replicas", func() { harness.Must(placement.NewPlan(ctx, table, more, placement.PlanConfig{Replicas: 3})) })
	}
}

func aroundTables(t *timer, n int) {
	keys, table := list(probes, key), harness.Must(placement.New(list(n, node), placement.Config{}))
	more := harness.Must(table.With(node(n)))
	plan := harness.Must(placement.NewPlan(ctx, table, more, placement.PlanConfig{}))
	t.whole("Table.Slots", func() { drain2(table.Slots()) })
	t.whole("Table.Spread, Zones", func() { table.Spread(nil).Zones() })
	t.whole("Plan.Ranges", func() { drain(plan.Ranges()) })

	balancer, tickets := harness.Must(placement.NewBalancer(table, placement.BalancerConfig{})), make([]placement.Ticket, 20*n)
	t.over("Balancer.Acquire, Release", len(tickets), func(i int) {
		tickets[i].Release()
		tickets[i] = balancer.Acquire(keys[i%probes])
	})
	t.over("the same for one hot key", len(tickets), func(i int) {
		tickets[i].Release()
		tickets[i] = balancer.Acquire("hot")
	})
	t.over("Balancer.Update", 2, func(i int) { balancer.Update([]*placement.Table{more, table}[i]) })
	t.whole("Balancer.Loads", func() { balancer.Loads() })

	var catalog placement.Catalog
	var saved []byte
	harness.Check(catalog.Swap(1, map[string]*placement.Table{"carts": table}))
	t.whole("Catalog.MarshalJSON", func() { saved = harness.Must(catalog.MarshalJSON()) })
	t.whole("Catalog.UnmarshalJSON", func() { harness.Check(new(placement.Catalog).UnmarshalJSON(saved)) })

	names := list(n, func(i int) string { return node(i).Name })
	ring, selector := adapter.NewRedisRing(table, names), adapter.NewMemcacheSelector(table)
	t.whole("NewRedisRing, a node down", func() { adapter.NewRedisRing(table, names[1:]) })
	t.over("RedisRing.Get", probes, func(i int) { ring.Get(keys[i]) })
	t.over("MemcacheSelector.PickServer", probes, func(i int) { harness.Must(selector.PickServer(keys[i])) })
}

func traffic(t *timer, n int) {
	keys, table := list(n, key), harness.Must(placement.New(list(50, node), placement.Config{}))
	more, owners := harness.Must(table.With(node(50))), make([]*placement.Node, n)
	var traffic placement.Traffic
	t.whole("Table.LocateBatch", func() { table.LocateBatch(keys, owners) })
	t.each("Traffic.Add", n, func(i int) { harness.Check(traffic.Add(keys[i], int64(i), 1)) })
	ones := slices.Repeat([]int64{1}, n)
	t.whole("Traffic.AddBatch", func() { harness.Must(new(placement.Traffic).AddBatch(keys, ones, ones)) })
	t.whole("Traffic.Hottest, 100", func() { traffic.Hottest(100) })
	t.whole("Table.Spread", func() { table.Spread(&traffic) })
	t.whole("NewPlan, Keys", func() {
		drain(harness.Must(placement.NewPlan(ctx, table, more, placement.PlanConfig{Traffic: &traffic})).Keys())
	})
}

func partitions(t *timer, n int) {
	people := list(n/10+1, person)
	var builder socialhash.Builder
	var workload *socialhash.Workload
	var first, next *socialhash.Assignment
	var table *socialhash.Table
	t.each("Builder.AddEdge", n, func(i int) {
		from, to := edge(i)
		builder.AddEdge(builder.Object(people[from]), builder.Object(people[to]), 1)
	})
	t.each("Builder.Build", 1, func(int) { workload = harness.Must(builder.Build()) })
	t.whole("Partition", func() { first = harness.Must(socialhash.Partition(ctx, workload, socialhash.Config{Groups: 16})) })
	t.whole("Partition, from a previous one", func() {
		next = harness.Must(socialhash.Partition(ctx, workload, socialhash.Config{Groups: 20, Previous: first}))
	})
	t.whole("Partition, 64 objects a group", func() {
		harness.Must(socialhash.Partition(ctx, workload, socialhash.Config{Groups: 1 + len(people)/64}))
	})
	t.whole("Workload.Score", func() { workload.Score(first) })
	t.whole("Assignment.Moves", func() { drain(next.Moves(first)) })
	owners := list(16, func(i int) string { return node(i % 4).Name })
	t.whole("NewTable", func() { table = harness.Must(socialhash.NewTable(first, list(4, node), owners)) })
	t.over("Table.Locate", len(people), func(i int) { table.Locate(people[i]) })
	t.whole("Table.WriteTo", func() { harness.Must(table.WriteTo(io.Discard)) })
}

func balancing(t *timer, n int) {
	random, nodes := seeded(n), list(n/20+1, node)
	groups := list(n, func(int) socialhash.Group {
		return socialhash.Group{History: list(6, func(int) []float64 { return []float64{random.ExpFloat64(), random.Float64()} })}
	})
	config := socialhash.BalanceConfig{Dimensions: []string{"cpu", "storage"}}
	var plan *socialhash.Plan
	t.whole("Balance, 20 groups a node", func() { plan = harness.Must(socialhash.Balance(ctx, nodes, groups, config)) })
	config.Previous = [][]string{plan.Owners}
	for i := range n/200 + 1 {
		nodes[i].Name = "new-" + strconv.Itoa(i)
	}
	t.whole("Balance, a tenth of the nodes replaced", func() { harness.Must(socialhash.Balance(ctx, nodes, groups, config)) })
}
