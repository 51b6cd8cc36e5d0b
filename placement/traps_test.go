package placement_test

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/hashloom/hashloom/internal/testenv"
	"github.com/hashloom/hashloom/placement"
)

// Each of these inputs has broken another consistent hashing library. Those about
// bounded loads are in balancer_test.go.

func TestNamesThatDifferByDigitsShareNoPoint(t *testing.T) {
	table := testenv.Must(placement.New(named("member", "member1"), placement.Config{Algorithm: "ring", VNodes: 11}))
	points := maps.Collect(table.Points())
	testenv.Equal(t, "distinct points", len(points), 22)

	sample := keys(100_000)
	for _, algorithm := range weighted {
		a, b := build(algorithm, named("host1", "host11")), build(algorithm, named("host11", "host1"))
		testenv.Equal(t, "same owners in both orders", slices.Equal(owners(a, sample), owners(b, sample)), true)
		alone := testenv.Must(a.Without("host11"))
		testenv.Equal(t, "owners after a removal", tally(owners(alone, sample)), map[string]int{"host1": len(sample)})
	}
}

func TestNeverTwoNodesOfOneName(t *testing.T) {
	_, err := placement.New(named("a", "a", "b"), placement.Config{})
	testenv.ErrorHas(t, err, `"a"`, "twice")
	for _, algorithm := range native {
		table := build(algorithm, named("a"))
		for _, node := range named("b", "a") {
			table = testenv.Must(table.With(node))
		}
		for _, n := range []int{2, 3} {
			got := replicas(table, "key", n)
			testenv.Equal(t, "replicas", tally(got), map[string]int{"a": 1, "b": 1})
			testenv.Equal(t, "first", got[0], table.Locate("key").Name)
		}
	}
}

func TestFewSimilarNamesSplitEvenly(t *testing.T) {
	for _, nodes := range [][]placement.Node{
		named("192.0.2.1", "192.0.2.2"),
		named("192.0.2.1:11211", "192.0.2.2:11211", "192.0.2.3:11211"),
	} {
		for node, share := range build("", nodes).Shares() {
			near(t, node.Name, share*float64(len(nodes)), 1, 0.01)
		}
	}
	counts := tally(owners(build("", named("1", "2", "3", "4", "5", "6")), numbered("%d", 1_000_000)))
	testenv.Equal(t, "nodes", len(counts), 6)
	for name, count := range counts {
		near(t, "keys of "+name, float64(count)*6/1e6, 1, 0.02)
	}
}

func TestUUIDKeysMakeNoHotSpot(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	ids := make([]string, 40_960)
	for i := range ids {
		ids[i] = fmt.Sprintf("%08x-%04x-4%03x-8%03x-%012x", random.Uint32(), random.IntN(1<<16), random.IntN(1<<12), random.IntN(1<<12), random.Int64N(1<<48))
	}
	for _, algorithm := range native {
		table := build(algorithm, fleet(4))
		counts := tally(owners(table, ids))
		for node, share := range table.Shares() {
			expected := share * float64(len(ids))
			near(t, node.Name, float64(counts[node.Name]), expected, 4*math.Sqrt(expected))
		}
	}
}

func TestLightNodesAreListedAndReachable(t *testing.T) {
	nodes := fleet(1000)
	for i := range nodes {
		nodes[i].Weight, nodes[i].Drained = i, i == 0
	}
	for _, config := range []placement.Config{{}, {Algorithm: "ring", VNodes: 1}, {Algorithm: "rendezvous"}, {Algorithm: "maglev"}} {
		table := testenv.Must(placement.New(nodes, config))
		testenv.Equal(t, "listed", len(slices.Collect(table.Nodes())), 1000)
		testenv.Equal(t, "share of the drained node", table.Spread(nil)[0].Share, 0)
		reached := tally(replicas(table, "key", 1000))
		testenv.Equal(t, "reached, and the drained node", []int{len(reached), reached["node-0"]}, []int{999, 0})

		table = testenv.Must(placement.New([]placement.Node{{Name: "a", Weight: 1024}, {Name: "b", Weight: 1024}, {Name: "c", Weight: 5}}, config))
		for _, key := range keys(1000) {
			testenv.Equal(t, "replicas", len(tally(replicas(table, key, 3))), 3)
		}
	}
}

func TestReadingWhileNodesChange(t *testing.T) {
	var current atomic.Pointer[placement.Table]
	first := testenv.Must(placement.New(fleet(10), placement.Config{SlotBits: 10}))
	before := slotOwners(first)
	current.Store(first)
	var group sync.WaitGroup
	for range 3 {
		group.Go(func() {
			for _, key := range keys(300) {
				table, sum := current.Load(), 0.0
				for _, share := range table.Shares() {
					sum += share
				}
				if math.Abs(sum-1) > 1e-9 || replicas(table, key, 3)[0] != table.Locate(key).Name {
					t.Errorf("the table is not whole: its shares sum to %v", sum)
				}
			}
		})
	}
	for i, node := range named(numbered("new-%d", 10)...) {
		current.Store(testenv.Must(testenv.Must(current.Load().With(node)).Without(fmt.Sprint("node-", i))))
	}
	group.Wait()
	testenv.Equal(t, "the first table", slotOwners(first), before)
}

func TestMaglevStepsDoNotOverflow(t *testing.T) {
	counts := tally(slotOwners(testenv.Must(placement.New(fleet(46), placement.Config{Algorithm: "maglev", TableSize: 65_699}))))
	testenv.Equal(t, "nodes", len(counts), 46)
	for name, count := range counts {
		near(t, "cells of "+name, float64(count), 65_699/46+0.5, 0.5)
	}
}

func TestRemoval(t *testing.T) {
	for _, algorithm := range native {
		table := build(algorithm, named("a", "c"))
		_, err := table.Without("b")
		testenv.ErrorHas(t, err, `"b"`)
		testenv.Equal(t, "ErrUnknownNode", errors.Is(err, placement.ErrUnknownNode), true)
		_, err = testenv.Must(table.Without("a")).Without("c")
		testenv.Equal(t, "ErrNoNodes", errors.Is(err, placement.ErrNoNodes), true)
	}
}

func TestEachOfAThousandNodesOwnsKeysByDefault(t *testing.T) {
	table := testenv.Must(placement.New(fleet(1000), placement.Config{}))
	testenv.Equal(t, "config", table.Config(), placement.Config{Algorithm: placement.Slots, SlotBits: 18})
	for node, share := range table.Shares() {
		near(t, node.Name, share*1000, 1, 0.2)
	}
}
