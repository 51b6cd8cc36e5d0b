package placement_test

import (
	"cmp"
	"math/big"
	"math/bits"
	"slices"
	"sync"
	"testing"

	"github.com/cespare/xxhash/v2"
	"github.com/zeebo/xxh3"
	"pgregory.net/rapid"

	"github.com/hashloom/hashloom/internal/cpu"
	"github.com/hashloom/hashloom/internal/testenv"
	"github.com/hashloom/hashloom/placement"
)

// This file is docs/algorithms.md in Go, with no regard for speed.

func splitmix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

var knots = sync.OnceValue(func() (knots [1025]uint64) {
	for i := range 1024 {
		m := new(big.Int).Lsh(big.NewInt(int64(1024+i)), 53)
		for range 56 {
			digit := m.Mul(m, m).Bit(127)
			m.Rsh(m, 63+digit)
			knots[i] = 2*knots[i] + uint64(digit)
		}
	}
	knots[1024] = 1 << 56
	return knots
})

func cost(draw uint64) *big.Int {
	zeros := min(63, bits.LeadingZeros64(draw))
	m := draw << zeros
	i, rest := m>>53%1024, m%(1<<53)
	knots := knots()
	rise := new(big.Int).Mul(new(big.Int).SetUint64(knots[i+1]-knots[i]), new(big.Int).SetUint64(rest))
	return new(big.Int).SetUint64(uint64(zeros+1)<<56 - knots[i] - rise.Rsh(rise, 53).Uint64())
}

// contest orders nodes, given by name, from the winner down.
func contest(nodes []placement.Node, draw func(name string) uint64) (order []string) {
	nodes = slices.Clone(nodes)
	slices.SortStableFunc(nodes, func(a, b placement.Node) int {
		if a.Weight == b.Weight {
			return cmp.Compare(draw(b.Name), draw(a.Name))
		}
		costA, costB := cost(draw(a.Name)), cost(draw(b.Name))
		return costA.Mul(costA, big.NewInt(int64(b.Weight))).Cmp(costB.Mul(costB, big.NewInt(int64(a.Weight))))
	})
	for _, node := range nodes {
		order = append(order, node.Name)
	}
	return order
}

func slotsReference(nodes []placement.Node, b int) func(string) []string {
	size, half := uint64(1)<<b, (b+1)/2
	ranks := map[string][]uint64{}
	for _, node := range nodes {
		u := splitmix(xxh3.HashString(node.Name))
		ranks[node.Name] = make([]uint64, size)
		for k := range size {
			x := (k*(u|1) + u>>32) % size
			x = (x ^ x>>half) * (splitmix(u) | 1) % size
			ranks[node.Name][x^x>>half] = k
		}
	}
	return func(key string) []string {
		slot := xxh3.HashString(key) >> (64 - b)
		return contest(nodes, func(name string) uint64 { return (2*(size-ranks[name][slot]) - 1) << (63 - b) })
	}
}

func ringReference(nodes []placement.Node, vnodes int) func(string) []string {
	return func(key string) (order []string) {
		distance := map[string]uint64{}
		for _, node := range nodes {
			order, distance[node.Name] = append(order, node.Name), 1<<64-1
			for j := range uint64(node.Weight * vnodes) {
				point := splitmix(xxh3.HashString(node.Name) + j*0x9e3779b97f4a7c15)
				distance[node.Name] = min(distance[node.Name], point-xxh3.HashString(key))
			}
		}
		slices.SortStableFunc(order, func(a, b string) int { return cmp.Compare(distance[a], distance[b]) })
		return order
	}
}

func rendezvousOrder(nodes []placement.Node, hash uint64) []string {
	return contest(nodes, func(name string) uint64 {
		x := hash ^ xxhash.Sum64String(name)
		x ^= x >> 12
		x ^= x << 25
		x ^= x >> 27
		return x * 2685821657736338717
	})
}

func maglevReference(nodes []placement.Node, size uint64) func(string) []string {
	heaviest := slices.MaxFunc(nodes, func(a, b placement.Node) int { return a.Weight - b.Weight }).Weight
	cells, turns := map[uint64]string{}, map[string]int{}
	for round := 1; len(cells) < int(size); round++ {
		for _, node := range nodes {
			if (2*turns[node.Name]+1)*heaviest > 2*round*node.Weight || len(cells) == int(size) {
				continue
			}
			turns[node.Name]++
			hash := xxh3.HashString(node.Name)
			cell := hash % size
			for cells[cell] != "" {
				cell = (cell + splitmix(hash)%(size-1) + 1) % size
			}
			cells[cell] = node.Name
		}
	}
	return func(key string) []string {
		cell, _ := bits.Mul64(xxh3.HashString(key), size)
		return []string{cells[cell]}
	}
}

func jumpReference(nodes []placement.Node, key string) []string {
	hash, bucket := xxh3.HashString(key), 0
	for next := 0; next < len(nodes); next = (bucket + 1) << 31 / int(hash>>33+1) {
		bucket, hash = next, hash*2862933555777941757+1
	}
	owner := nodes[bucket].Name
	others := slices.DeleteFunc(rendezvousOrder(nodes, xxh3.HashString(key)), func(name string) bool { return name == owner })
	return append([]string{owner}, others...)
}

// reference returns a function that gives the start of a key's order of preference.
func reference(nodes []placement.Node, config placement.Config) func(key string) []string {
	nodes = slices.DeleteFunc(slices.Clone(nodes), func(n placement.Node) bool { return n.Drained })
	switch config.Algorithm {
	case placement.Jump:
		return func(key string) []string { return jumpReference(nodes, key) }
	case placement.Modulo:
		return func(key string) (order []string) {
			for i := range nodes {
				order = append(order, nodes[(int(xxh3.HashString(key)%uint64(len(nodes)))+i)%len(nodes)].Name)
			}
			return order
		}
	}
	slices.SortFunc(nodes, func(a, b placement.Node) int { return cmp.Compare(a.Name, b.Name) })
	switch config.Algorithm {
	case placement.Slots:
		return slotsReference(nodes, config.SlotBits)
	case placement.Ring:
		return ringReference(nodes, config.VNodes)
	case placement.Maglev:
		return maglevReference(nodes, uint64(config.TableSize))
	}
	return func(key string) []string { return rendezvousOrder(nodes, xxh3.HashString(key)) }
}

func TestAgainstReference(t *testing.T) {
	for _, algorithm := range native {
		t.Run(string(algorithm), func(t *testing.T) {
			testenv.Check(t, func(t *rapid.T) {
				config := smallConfig(t, []placement.Algorithm{algorithm})
				nodes := drawNodes(t, algorithm)
				table, prefer := testenv.Must(placement.New(nodes, config)), reference(nodes, config)
				for _, key := range rapid.SliceOfN(rapid.StringN(0, 40, 70), 20, 20).Draw(t, "keys") {
					want := prefer(key)
					for path := range cpu.Paths() {
						testenv.Equal(t, "owner on "+path.String(), table.Locate(key).Name, want[0])
					}
					for _, n := range []int{1, 3, 6, len(want)} {
						n = min(n, len(want))
						testenv.Equal(t, "replicas", replicas(table, key, n), want[:n])
					}
				}
			})
		})
	}
}

// A table is filled by short cuts, which a sample of keys could miss.
func TestEverySlotGoesToItsWinner(t *testing.T) {
	everyKey := map[int]string{}
	probe := testenv.Must(placement.New(fleet(1), placement.Config{SlotBits: 8}))
	for _, key := range keys(5000) {
		slot, _ := probe.Slot(key)
		everyKey[slot] = key
	}
	testenv.Equal(t, "slots reached", len(everyKey), 256)
	testenv.Check(t, func(t *rapid.T) {
		nodes, config := drawNodes(t, placement.Slots), placement.Config{Algorithm: placement.Slots, SlotBits: 8}
		table, prefer := testenv.Must(placement.New(nodes, config)), reference(nodes, config)
		for slot, owner := range table.Slots() {
			if slot%4 == 0 {
				testenv.Equal(t, "owner by the reference", owner.Name, prefer(everyKey[slot])[0])
			}
			testenv.Equal(t, "owner by the replica list", owner.Name, replicas(table, everyKey[slot], 5)[0])
		}
	})
}
