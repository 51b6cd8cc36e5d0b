package placement_test

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/hashloom/hashloom/internal/testenv"
	"github.com/hashloom/hashloom/placement"
)

func balance(table *placement.Table, factor float64, floor int64) *placement.Balancer {
	return testenv.Must(placement.NewBalancer(table, placement.BalancerConfig{Factor: factor, Floor: floor}))
}

func loadsOf(b *placement.Balancer) map[string]int64 {
	loads := map[string]int64{}
	for _, load := range b.Loads() {
		loads[load.Node.Name] = load.Load
	}
	return loads
}

// A ledger is the naive model of a balancer.
type ledger struct {
	table            *placement.Table
	hundredths, base int64
	open             map[placement.Ticket]string
	outside          map[string]int64
}

func (l *ledger) loads() map[string]int64 {
	loads := map[string]int64{}
	for node := range l.table.Nodes() {
		loads[node.Name] = l.outside[node.Name]
	}
	for _, name := range l.open {
		loads[name]++
	}
	return loads
}

func (l *ledger) capOf(name string) int64 {
	total, weight, loads := int64(1), int64(0), l.loads()
	for node := range l.table.Nodes() {
		if !node.Drained {
			total, weight = total+loads[node.Name], weight+int64(node.Weight)
		}
	}
	node, _ := l.table.Node(name)
	if node.Drained {
		return 0
	}
	return max(l.base, (l.hundredths*total*int64(node.Weight)+100*weight-1)/(100*weight))
}

func TestBalancerAgainstModel(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		config := smallConfig(t, native)
		model := &ledger{
			table:      testenv.Must(placement.New(drawNodes(t, config.Algorithm), config)),
			hundredths: rapid.SampledFrom([]int64{100, 110, 125, 300}).Draw(t, "factor"),
			base:       rapid.SampledFrom([]int64{0, 0, 3}).Draw(t, "floor"),
			open:       map[placement.Ticket]string{},
			outside:    map[string]int64{},
		}
		b := balance(model.table, float64(model.hundredths)/100, model.base)
		issued := []placement.Ticket{{}}
		t.Repeat(map[string]func(*rapid.T){
			"acquire": func(t *rapid.T) {
				key := rapid.SampledFrom(keys(3)).Draw(t, "key")
				for range 4 {
					ticket, loads := b.Acquire(key), model.loads()
					name, owner := ticket.Node().Name, model.table.Locate(key).Name
					testenv.Equal(t, "within the cap", loads[name] < model.capOf(name), true)
					testenv.Equal(t, "went to the owner", name == owner, loads[owner] < model.capOf(owner))
					issued, model.open[ticket] = append(issued, ticket), name
				}
			},
			"release": func(t *rapid.T) {
				ticket := issued[rapid.IntRange(0, len(issued)-1).Draw(t, "ticket")]
				ticket.Release()
				delete(model.open, ticket)
			},
			"add load": func(t *rapid.T) {
				name := rapid.SampledFrom(slices.Collect(model.table.Nodes())).Draw(t, "node").Name
				delta := rapid.Int64Range(-model.outside[name], 20).Draw(t, "delta")
				testenv.OK(t, b.AddLoad(name, delta))
				model.outside[name] += delta
			},
			"update": func(t *rapid.T) {
				var touched string
				model.table, touched = change(t, model.table)
				b.Update(model.table)
				if _, present := model.table.Node(touched); !present {
					delete(model.outside, touched)
					maps.DeleteFunc(model.open, func(_ placement.Ticket, name string) bool { return name == touched })
				}
			},
			"": func(t *rapid.T) {
				testenv.Equal(t, "loads", loadsOf(b), model.loads())
				first := b.Loads()[0]
				testenv.Equal(t, "cap", first.Cap, model.capOf(first.Node.Name))
			},
		})
	})
}

func TestOneNodeTakesEveryTicket(t *testing.T) {
	b := balance(testenv.Must(placement.New(named("a"), placement.Config{SlotBits: placement.MinSlotBits})), 1, 0)
	for _, key := range keys(100) {
		b.Acquire(key)
	}
	testenv.Equal(t, "loads", loadsOf(b), map[string]int64{"a": 100})
}

func TestHotKeyStaysWithinTheBoundUnderConcurrency(t *testing.T) {
	table := build("", fleet(4))
	for range 20 {
		b := balance(table, 0, 0)
		var group sync.WaitGroup
		for range 4 {
			group.Go(func() {
				for range 25 {
					b.Acquire("hot")
				}
			})
		}
		group.Wait()
		testenv.Equal(t, "highest load", slices.Max(slices.Collect(maps.Values(loadsOf(b)))), 32)
	}
}

func TestNoLoadIsLeftAfterConcurrentUse(t *testing.T) {
	tables := []*placement.Table{build("", fleet(5)), build("ring", fleet(3)), build("maglev", fleet(8)[2:])}
	b := balance(tables[0], 0, 0)
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			var held [8]placement.Ticket
			for i, key := range keys(3000) {
				held[i%8].Release()
				if held[i%8] = b.Acquire(key); i%100 == 0 {
					b.Update(tables[i/100%3])
				}
			}
			for _, ticket := range append(held[:], held[:]...) {
				ticket.Release()
			}
		})
	}
	group.Wait()
	for _, load := range b.Loads() {
		testenv.Equal(t, "load and cap", []int64{load.Load, load.Cap}, []int64{0, 1})
	}
}

func TestRemovedNodeLeavesTheTotal(t *testing.T) {
	table := build("", named("a", "b"))
	b := balance(testenv.Must(table.Without("b")), 0, 0)
	ticket := b.Acquire("key")
	b.Update(table)
	testenv.OK(t, b.AddLoad("a", 999))
	b.Update(testenv.Must(table.Without("a")))
	load, _ := b.Load("b")
	testenv.Equal(t, "cap", load.Cap, 2)

	b.Update(table)
	ticket.Release()
	testenv.Equal(t, "loads after a came back", loadsOf(b), map[string]int64{"a": 0, "b": 0})
}

func TestOverflowKeepsItsOrder(t *testing.T) {
	table := build("", fleet(50))
	firstSpills := func(background int) (names []string) {
		b := balance(table, 0, 100)
		for _, key := range keys(background) {
			b.Acquire(key)
		}
		for range 250 {
			names = append(names, b.Acquire("hot").Node().Name)
		}
		return slices.Compact(names)
	}
	testenv.Equal(t, "nodes used", len(firstSpills(0)), 3)
	testenv.Equal(t, "nodes under other load", firstSpills(300), firstSpills(0))
}

func TestFloorStopsSpillsAtLightLoad(t *testing.T) {
	table, sample := build("", fleet(20)), keys(20_000)
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(sample), func(i, j int) { sample[i], sample[j] = sample[j], sample[i] })
	spilled := func(floor int64) (share float64) {
		b := balance(table, 0, floor)
		var held [10]placement.Ticket
		for i, key := range sample {
			held[i%10].Release()
			if held[i%10] = b.Acquire(key); held[i%10].Node() != table.Locate(key) {
				share += 1 / float64(len(sample))
			}
		}
		return share
	}
	near(t, "spilled with no floor", spilled(0), 0.45, 0.02)
	testenv.Equal(t, "spilled with a floor", spilled(10), 0)
}

func TestBalancerRefusesBadInput(t *testing.T) {
	table := build("", named("a"))
	for _, factor := range []float64{0.99, -1, math.NaN(), math.Inf(1)} {
		_, err := placement.NewBalancer(table, placement.BalancerConfig{Factor: factor})
		testenv.ErrorHas(t, err, "load factor")
	}
	_, err := placement.NewBalancer(table, placement.BalancerConfig{Floor: -1})
	testenv.ErrorHas(t, err, "floor")
	b := balance(table, 0, 0)
	testenv.ErrorHas(t, b.AddLoad("b", 1), `no such node: "b"`)
	testenv.ErrorHas(t, b.AddLoad("a", -1), "outside load of 0")
	testenv.ErrorHas(t, b.AddLoad("a", math.MaxInt64), "would leave the range")
}
