package placement_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/hashloom/hashloom/internal/testenv"
	"github.com/hashloom/hashloom/placement"
)

func TestBadInput(t *testing.T) {
	type nodes = []placement.Node
	for want, c := range map[string]struct {
		nodes  nodes
		config placement.Config
	}{
		"no nodes":                          {},
		"all are drained":                   {nodes: nodes{{Name: "a", Drained: true}}},
		`"a": the name is listed twice`:     {nodes: named("a", "b", "a")},
		"the name is empty":                 {nodes: named("")},
		"control character":                 {nodes: named("a\tb")},
		"not valid UTF-8":                   {nodes: named("a\xff")},
		"the limit is 1024":                 {nodes: named(strings.Repeat("a", 1025))},
		"weight -1 is negative":             {nodes: nodes{{Name: "a", Weight: -1}}},
		"above the limit of 1000000":        {nodes: nodes{{Name: "a", Weight: 1000001}}},
		"65536 nodes; the limit is 65535":   {nodes: fleet(65536)},
		`unknown algorithm "rng"`:           {fleet(1), placement.Config{Algorithm: "rng"}},
		"not prime; the next prime is 101":  {fleet(1), placement.Config{Algorithm: "maglev", TableSize: 100}},
		"below the number of nodes":         {fleet(8), placement.Config{Algorithm: "maglev", TableSize: 7}},
		"slots takes no vnodes":             {fleet(1), placement.Config{VNodes: 5}},
		"slot bits must be from 8 to 24":    {fleet(1), placement.Config{SlotBits: 40}},
		"vnodes must be from 1":             {fleet(1), placement.Config{Algorithm: "ring", VNodes: -1}},
		"jump takes no weights":             {nodes{{Name: "a", Weight: 2}}, placement.Config{Algorithm: "jump"}},
		"modulo takes no weights":           {nodes{{Name: "a", Weight: 2}}, placement.Config{Algorithm: "modulo"}},
		"ring would have 100000000 points;": {nodes{{Name: "a", Weight: 1e6}}, placement.Config{Algorithm: "ring"}},
	} {
		_, err := placement.New(c.nodes, c.config)
		testenv.ErrorHas(t, err, want)
	}
}

func TestNodeErrorPointsAtTheRepeat(t *testing.T) {
	_, err := placement.New(named("a", "b", "a"), placement.Config{})
	fault, _ := errors.AsType[*placement.NodeError](err)
	testenv.Equal(t, "error", fault, &placement.NodeError{Index: 2, Name: "a", Err: placement.ErrDuplicateNode})
}

func TestOrderOfTheListDoesNotMatter(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		config := smallConfig(t, weighted)
		nodes := drawNodes(t, config.Algorithm)
		a := testenv.Must(placement.New(nodes, config))
		b := testenv.Must(placement.New(rapid.Permutation(nodes).Draw(t, "shuffled"), config))
		testenv.Equal(t, "Equal", a.Equal(b), true)
		testenv.Equal(t, "slots", slotOwners(a), slotOwners(b))
		for _, key := range keys(50) {
			testenv.Equal(t, "replicas", replicas(a, key, 3), replicas(b, key, 3))
		}
	})
}

// change draws a join, a leave or a new state for one node.
func change(t *rapid.T, table *placement.Table) (*placement.Table, string) {
	nodes := slices.Collect(table.Nodes())
	node := drawNode(t, table.Config().Algorithm, rapid.SampledFrom([]int{1, 1, 4}).Draw(t, "heaviest"))
	kind := rapid.SampledFrom([]string{"join", "alter", "leave"}).Draw(t, "kind")
	if kind != "join" {
		node.Name = rapid.SampledFrom(nodes).Draw(t, "node").Name
	}
	next, err := table.With(node)
	if kind == "leave" {
		next, err = table.Without(node.Name)
	}
	if errors.Is(err, placement.ErrNoNodes) {
		return table, node.Name
	}
	testenv.OK(t, err)
	return next, node.Name
}

func TestHistoryDoesNotMatter(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		config := smallConfig(t, append([]placement.Algorithm{placement.Slots, placement.Slots, placement.Slots}, native...))
		table := testenv.Must(placement.New(drawNodes(t, config.Algorithm), config))
		for range 12 {
			table, _ = change(t, table)
			fresh := testenv.Must(placement.New(slices.Collect(table.Nodes()), config))
			testenv.Equal(t, "Equal", table.Equal(fresh), true)
			testenv.Equal(t, "slots", slices.Equal(slotOwners(table), slotOwners(fresh)), true)
			testenv.Equal(t, "owners", owners(table, keys(20)), owners(fresh, keys(20)))
			testenv.Equal(t, "replicas", replicas(table, "key", 5), replicas(fresh, "key", 5))
		}
	})
}

func TestNoKeyMovesBetweenUntouchedNodes(t *testing.T) {
	sample := keys(500)
	testenv.Check(t, func(t *rapid.T) {
		config := smallConfig(t, leastMove)
		before := testenv.Must(placement.New(drawNodes(t, config.Algorithm), config))
		after, touched := change(t, before)
		for _, key := range sample {
			if from, to := before.Locate(key).Name, after.Locate(key).Name; from != to && from != touched && to != touched {
				t.Fatalf("a change to %s moved %s from %s to %s", touched, key, from, to)
			}
		}
	})
}

func TestSharesFollowWeights(t *testing.T) {
	nodes := []placement.Node{{Name: "a"}, {Name: "b", Weight: 2}, {Name: "c", Weight: 7}, {Name: "d", Weight: 5, Drained: true}}
	want := map[string]float64{"a": 0.1, "b": 0.2, "c": 0.7}
	sample := keys(100_000)
	for _, algorithm := range weighted {
		table := build(algorithm, nodes)
		counts := tally(owners(table, sample))
		for node, share := range table.Shares() {
			near(t, string(algorithm)+" keys of "+node.Name, float64(counts[node.Name])/float64(len(sample)), share, 0.005)
			tolerance := 0.003
			if algorithm == placement.Ring {
				tolerance = 0.04
			}
			near(t, string(algorithm)+" share of "+node.Name, share, want[node.Name], tolerance)
		}
	}
}

func TestRingPointsAreWeightTimesVNodes(t *testing.T) {
	table := testenv.Must(placement.New([]placement.Node{{Name: "a", Weight: 6}, {Name: "b", Weight: 4}}, placement.Config{Algorithm: "ring", VNodes: 7}))
	var points []uint64
	var names []string
	for point, node := range table.Points() {
		points, names = append(points, point), append(names, node.Name)
	}
	testenv.Equal(t, "points", tally(names), map[string]int{"a": 42, "b": 28})
	for _, key := range keys(500) {
		i, _ := slices.BinarySearch(points, table.Hash(key))
		testenv.Equal(t, "owner", table.Locate(key).Name, names[i%len(names)])
	}
}

func TestTableSharesNothingWithItsCaller(t *testing.T) {
	nodes := []placement.Node{{Name: "a", Labels: map[string]string{"disk": "ssd"}}}
	table := build("", nodes)
	nodes[0].Name, nodes[0].Labels["disk"] = "b", "changed"
	for node := range table.Nodes() {
		node.Labels["disk"] = "changed"
	}
	copied, _ := table.Node("a")
	copied.Labels["disk"] = "changed"
	testenv.Equal(t, "node", *table.Locate("key"), placement.Node{Name: "a", Weight: 1, Labels: map[string]string{"disk": "ssd"}})
}

func TestEveryFormOfLookupAgrees(t *testing.T) {
	var sample []string
	for length := range 300 {
		sample = append(sample, strings.Repeat("0123456789abcdef", 20)[length%16:][:length])
	}
	for _, algorithm := range placement.Algorithms() {
		nodes := fleet(37)
		table := build(algorithm, nodes)
		batch := owners(table, sample)
		for i, key := range sample {
			got := []string{table.LocateBytes([]byte(key)).Name, nodes[table.IndexBytes([]byte(key))].Name, batch[i], table.ReplicasBytes(nil, []byte(key), 2)[0].Name}
			testenv.Equal(t, string(algorithm), got, slices.Repeat([]string{table.Locate(key).Name}, 4))
		}
	}
}

func TestLookupsDoNotAllocate(t *testing.T) {
	sample, list := keys(100), make([]*placement.Node, 100)
	for _, algorithm := range placement.Algorithms() {
		table := build(algorithm, fleet(40))
		balancer := testenv.Must(placement.NewBalancer(table, placement.BalancerConfig{}))
		testenv.NoAllocs(t, string(algorithm), func() {
			var onStack [200]byte
			table.LocateBytes(onStack[:])
			table.LocateBytes(onStack[:20])
			table.LocateBatch(sample, list)
			table.ReplicasBytes(list[:0], onStack[:], 3)
			table.Replicas(list[:0], "key", 9)
			balancer.AcquireBytes(onStack[:]).Release()
		})
	}
}

func TestLargestTable(t *testing.T) {
	table := testenv.Must(placement.New(fleet(placement.MaxNodes), placement.Config{SlotBits: 8}))
	testenv.Equal(t, "distinct replicas", len(tally(replicas(table, "key", placement.MaxNodes))), placement.MaxNodes)
	_, err := table.With(placement.Node{Name: "one more"})
	testenv.ErrorHas(t, err, "the limit is 65535")
}
