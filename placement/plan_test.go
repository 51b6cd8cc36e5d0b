package placement_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/hashloom/hashloom/internal/testenv"
	"github.com/hashloom/hashloom/placement"
)

func plan(from, to *placement.Table, config placement.PlanConfig) *placement.Plan {
	return testenv.Must(placement.NewPlan(context.Background(), from, to, config))
}

func trafficOf(keys []string) *placement.Traffic {
	traffic := new(placement.Traffic)
	for i, key := range keys {
		if err := traffic.Add(key, int64(i), 10); err != nil {
			panic(err)
		}
	}
	return traffic
}

// arrivals returns the nodes that get a copy of key and had none.
func arrivals(from, to *placement.Table, key string, copies int) []string {
	old := replicas(from, key, copies)
	return slices.DeleteFunc(replicas(to, key, copies), func(name string) bool { return slices.Contains(old, name) })
}

func drawTables(t *rapid.T) (from, to *placement.Table) {
	config := smallConfig(t, native)
	from = testenv.Must(placement.New(drawNodes(t, config.Algorithm), config))
	if rapid.Bool().Draw(t, "unrelated") {
		config = smallConfig(t, native)
		return from, testenv.Must(placement.New(drawNodes(t, config.Algorithm), config))
	}
	to, _ = change(t, from)
	return from, to
}

func TestCountedPlanAgainstKeyByKey(t *testing.T) {
	sample := keys(200)
	traffic := trafficOf(sample)
	testenv.Check(t, func(t *rapid.T) {
		from, to := drawTables(t)
		copies := rapid.IntRange(1, 5).Draw(t, "replicas")
		p := plan(from, to, placement.PlanConfig{Replicas: copies, Traffic: traffic})

		var want, got []string
		var volume placement.Volume
		for i, key := range sample {
			for _, name := range arrivals(from, to, key, copies) {
				want = append(want, key+" "+name)
				volume = placement.Volume{Keys: volume.Keys + 1, Requests: volume.Requests + int64(i), Bytes: volume.Bytes + 10}
			}
		}
		given := map[[2]string]int64{}
		for move := range p.Keys() {
			got = append(got, move.Key+" "+move.To)
			given[[2]string{move.From, move.To}]++
			testenv.Equal(t, "the giver has the key", slices.Contains(replicas(from, move.Key, copies), move.From), true)
		}
		testenv.Equal(t, "moves", got, want)
		testenv.Equal(t, "volume", p.Volume, volume)
		testenv.Equal(t, "transfers", len(p.Transfers), len(given))
		for _, transfer := range p.Transfers {
			testenv.Equal(t, "keys given", transfer.Keys, given[[2]string{transfer.From, transfer.To}])
		}
		near(t, "moved", p.Moved, float64(len(want))/float64(len(sample)*len(replicas(to, "", copies))), 1e-9)
		testenv.Equal(t, "minimum <= moved", p.Minimum <= p.Moved, true)
	})
}

func TestRangesHoldExactlyTheKeysThatMove(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		from, to := drawTables(t)
		if slices.ContainsFunc([]*placement.Table{from, to}, func(table *placement.Table) bool { return table.Config().Algorithm == placement.Rendezvous }) {
			return
		}
		copies := rapid.IntRange(1, 3).Draw(t, "replicas")
		p := plan(from, to, placement.PlanConfig{Replicas: copies, Traffic: trafficOf(nil)})
		ranges := slices.Collect(p.Ranges())
		if !p.HasRanges {
			testenv.Equal(t, "ranges", len(ranges), 0)
			return
		}
		for _, key := range keys(50) {
			place := from.Hash(key)
			if slot, _ := from.Slot(key); from.Config().Algorithm == placement.Modulo {
				place %= uint64(p.Slots)
			} else if p.Slots > 0 {
				place = uint64(slot)
			}
			got := []string{}
			for _, r := range ranges {
				if r.First <= place && place <= r.Last {
					got = append(got, r.To)
				}
			}
			testenv.Equal(t, "arrivals of "+key, got, arrivals(from, to, key, copies))
		}
	})
}

func TestPlanForAJoin(t *testing.T) {
	traffic := trafficOf(keys(50_000))
	for algorithm, want := range map[placement.Algorithm]struct {
		basis placement.Basis
		waste float64
	}{
		placement.Slots:      {placement.Exact, 0},
		placement.Ring:       {placement.Exact, 0},
		placement.Rendezvous: {placement.Sampled, 0},
		placement.Jump:       {placement.Sampled, 0},
		placement.Maglev:     {placement.Exact, 0.005},
		placement.Modulo:     {placement.Exact, 0.81},
	} {
		from, to := build(algorithm, fleet(9)), build(algorithm, fleet(10))
		p := plan(from, to, placement.PlanConfig{})
		testenv.Equal(t, "basis", p.Basis, want.basis)
		near(t, string(algorithm)+" against real keys", p.Moved, plan(from, to, placement.PlanConfig{Traffic: traffic}).Moved, 0.005)
		near(t, string(algorithm)+" minimum", p.Minimum, to.Spread(nil)[9].Share, 0.001)
		near(t, string(algorithm)+" waste", p.Moved-p.Minimum, 0, want.waste)
	}
	near(t, "modulo", plan(build("modulo", fleet(9)), build("modulo", fleet(10)), placement.PlanConfig{}).Moved, 0.9, 1e-12)
}

// Large slot tables take a short cut to their replica lists.
func TestReplicaPlanOfManyNodes(t *testing.T) {
	sample := keys(21_000)
	for _, heaviest := range []int{1, 900} {
		nodes := fleet(300)
		for i := range nodes {
			nodes[i].Weight, nodes[i].Zone = 1+i*i%heaviest, fmt.Sprint(i%3)
		}
		config := placement.Config{SlotBits: 12}
		from, to := testenv.Must(placement.New(nodes[:290], config)), testenv.Must(placement.New(nodes[10:], config))
		var got, want []string
		for move := range plan(from, to, placement.PlanConfig{Replicas: 3, Traffic: trafficOf(sample)}).Keys() {
			got = append(got, move.To)
		}
		for _, key := range sample {
			want = append(want, arrivals(from, to, key, 3)...)
		}
		testenv.Equal(t, "same arrivals", slices.Equal(got, want), true)
	}
}

func TestPlanOfNoChangeIsEmpty(t *testing.T) {
	table := build("", fleet(5))
	p := plan(table, table, placement.PlanConfig{Replicas: 2})
	testenv.Equal(t, "moved, minimum, transfers", []float64{p.Moved, p.Minimum, float64(len(p.Transfers))}, []float64{0, 0, 0})
}

func TestPlanStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := placement.NewPlan(ctx, build("", fleet(2)), build("", fleet(3)), placement.PlanConfig{})
	testenv.Equal(t, "cancelled", errors.Is(err, context.Canceled), true)
}

func TestTrafficAgainstAMap(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		var traffic placement.Traffic
		var want []placement.HotKey
		at := map[string]int{}
		for i, key := range rapid.SliceOfN(rapid.StringMatching(`[a-d]{0,4}`), 0, 300).Draw(t, "keys") {
			testenv.OK(t, traffic.AddBytes([]byte(key), 1, int64(i%3)))
			if _, known := at[key]; !known {
				at[key], want = len(want), append(want, placement.HotKey{Key: key, Volume: placement.Volume{Keys: 1}})
			}
			want[at[key]].Requests++
			want[at[key]].Bytes += int64(i % 3)
		}
		testenv.Equal(t, "distinct keys", traffic.Total().Keys, int64(len(want)))
		slices.SortStableFunc(want, func(a, b placement.HotKey) int { return int((b.Requests-a.Requests)<<20 + b.Bytes - a.Bytes) })
		n := rapid.IntRange(1, 20).Draw(t, "n")
		testenv.Equal(t, "hottest", traffic.Hottest(n), want[:min(n, len(want))])
	})
	testenv.ErrorHas(t, new(placement.Traffic).Add("key", -1, 0), "negative")
	testenv.ErrorHas(t, new(placement.Traffic).Add("key", 1, 1<<62), "limit")
}
