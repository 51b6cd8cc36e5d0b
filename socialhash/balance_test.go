package socialhash_test

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/hashloom/hashloom/internal/testenv"
	"github.com/hashloom/hashloom/placement"
	"github.com/hashloom/hashloom/socialhash"
)

// nodesOf names them a, b, c... and gives them a capacity unless it is "".
func nodesOf(n int, capacity string) (nodes []placement.Node) {
	for i := range n {
		nodes = append(nodes, placement.Node{Name: string(rune('a' + i)), Labels: map[string]string{"Load": capacity}})
	}
	return nodes
}

func groupsOf(loads ...float64) (groups []socialhash.Group) {
	for _, load := range loads {
		groups = append(groups, socialhash.Group{History: [][]float64{{load}}})
	}
	return groups
}

// balance takes and returns owners as a letter each.
func balance(nodes []placement.Node, groups []socialhash.Group, previous ...string) string {
	var config socialhash.BalanceConfig
	for _, owners := range previous {
		config.Previous = append(config.Previous, strings.Split(owners, ""))
	}
	return strings.Join(testenv.Must(socialhash.Balance(context.Background(), nodes, groups, config)).Owners, "")
}

func TestBalance(t *testing.T) {
	even := groupsOf(slices.Repeat([]float64{1}, 12)...)
	testenv.Equal(t, "first round", balance(nodesOf(3, ""), even), "aaaabbbbcccc")
	testenv.Equal(t, "within bounds", balance(nodesOf(3, ""), even, "abcabcabcabc"), "abcabcabcabc")
	testenv.Equal(t, "next to its kin", balance(nodesOf(3, ""), even, "aaaaabbbcccc"), "aaaabbbbcccc")
	testenv.Equal(t, "a node leaves", balance(nodesOf(2, ""), even, "aaaaccccbbbb"), "aaaaaabbbbbb")
	testenv.Equal(t, "a node joins", strings.Count(balance(nodesOf(4, ""), even, "aaaabbbbcccc"), "d"), 3)
	testenv.Equal(t, "a swap", balance(nodesOf(2, "10"), groupsOf(6, 6, 4, 4), "aabb") != "aabb", true)
	if got := balance(nodesOf(3, ""), even, "aaaabbbbcccc", "aaaaabbbcccc"); got[4] != 'a' {
		t.Errorf("group 4 moved straight back: %s", got)
	}
	for g := range even {
		even[g].MoveCost = 10
	}
	even[1].MoveCost = 5
	testenv.Equal(t, "the cheapest", balance(nodesOf(3, ""), even, "aaaaabbbcccc"), "abaaabbbcccc")
}

func TestForecast(t *testing.T) {
	for want, loads := range map[float64][]float64{40: {10, 20, 30}, 50: {10, 10, 10, 50, 50}, 20: {30, 30, 0}} {
		var group socialhash.Group
		for _, load := range loads {
			group.History = append(group.History, []float64{load})
		}
		plan := testenv.Must(socialhash.Balance(t.Context(), nodesOf(1, ""), []socialhash.Group{group}, socialhash.BalanceConfig{}))
		testenv.Equal(t, "forecast", plan.Nodes[0].Forecast[0], want)
	}
}

func TestNothingFits(t *testing.T) {
	for text, loads := range map[string][]float64{"group 1 alone": {1, 11}, "need 21 of load, and the nodes have 20": {7, 7, 7}, "no way was found": {6, 6, 6}} {
		_, err := socialhash.Balance(t.Context(), nodesOf(2, "10"), groupsOf(loads...), socialhash.BalanceConfig{})
		testenv.ErrorHas(t, err, text)
		testenv.Equal(t, "ErrNoFit", errors.Is(err, socialhash.ErrNoFit), true)
	}
}

// The capacities are made from a packing, so one exists.
func TestBalanceMeetsCapacitiesAndSettles(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		nodes, groups := nodesOf(rapid.IntRange(1, 4).Draw(t, "nodes"), ""), make([]socialhash.Group, rapid.IntRange(1, 10).Draw(t, "groups"))
		config := socialhash.BalanceConfig{Dimensions: []string{"cpu", "disk"}, Previous: [][]string{nil}}
		room := map[string][2]int{}
		for g := range groups {
			cpu, disk, host := rapid.IntRange(0, 20).Draw(t, "cpu"), rapid.IntRange(0, 20).Draw(t, "disk"), rapid.SampledFrom(nodes).Draw(t, "host").Name
			groups[g].History, room[host] = [][]float64{{float64(cpu), float64(disk)}}, [2]int{room[host][0] + cpu, room[host][1] + disk}
			config.Previous[0] = append(config.Previous[0], rapid.SampledFrom([]string{"a", "b", "c", "gone"}).Draw(t, "home"))
		}
		for _, node := range nodes {
			node.Labels["cpu"], node.Labels["disk"] = strconv.Itoa(room[node.Name][0]), strconv.Itoa(room[node.Name][1])
		}
		plan, err := socialhash.Balance(context.Background(), nodes, groups, config)
		testenv.OK(t, err)
		for g, owner := range plan.Owners {
			load := groups[g].History[0]
			if room[owner] = [2]int{room[owner][0] - int(load[0]), room[owner][1] - int(load[1])}; min(room[owner][0], room[owner][1]) < 0 {
				t.Fatalf("%s is over a capacity: %+v", owner, plan)
			}
		}
		config.Previous = [][]string{plan.Owners}
		testenv.Equal(t, "moves in the next round", len(testenv.Must(socialhash.Balance(context.Background(), nodes, groups, config)).Transfers), 0)
	})
}
