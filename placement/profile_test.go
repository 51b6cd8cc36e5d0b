package placement_test

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cespare/xxhash/v2"
	"pgregory.net/rapid"

	"github.com/hashloom/hashloom/internal/cpu"
	"github.com/hashloom/hashloom/internal/nodefile"
	"github.com/hashloom/hashloom/internal/testenv"
	"github.com/hashloom/hashloom/placement"
)

func vectorConfig(t *testing.T, dir string) placement.Config {
	t.Helper()
	config := placement.Config{Algorithm: placement.Algorithm(filepath.Base(filepath.Dir(dir)))}
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.IntVar(&config.VNodes, "vnodes", 0, "")
	flags.IntVar(&config.TableSize, "table-size", 0, "")
	flags.StringVar(&config.HashTag, "hash-tag", "", "")
	options, _ := os.ReadFile(filepath.Join(dir, "options")) // most cases have none
	testenv.OK(t, flags.Parse(strings.Fields(string(options))))
	return config
}

func TestKnownVectors(t *testing.T) {
	files := testenv.Must(filepath.Glob("testdata/profiles/*/*/expected.tsv"))
	testenv.Equal(t, "cases", len(files), 29)
	for _, file := range files {
		dir := filepath.Dir(file)
		config := vectorConfig(t, dir)
		table := testenv.Must(testenv.Must(nodefile.Read(filepath.Join(dir, "nodes.txt"), config.Algorithm)).Table(config))
		for line := range strings.Lines(string(testenv.Must(os.ReadFile(file)))) {
			key, want, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
			for range cpu.Paths() {
				testenv.Equal(t, dir+" "+key, []string{table.Locate(key).Name, replicas(table, key, 2)[0]}, []string{want, want})
			}
		}
	}
}

func TestKnownActors(t *testing.T) {
	hosts := named("10.0.0.1:50002", "10.0.0.2:50002", "10.0.0.3:50002")
	for algorithm, want := range map[placement.Algorithm]string{placement.Dapr: "113212", placement.GoRedis: "112321", placement.DaprRendezvous: "223113"} {
		var got []byte
		for _, owner := range owners(build(algorithm, hosts), []string{"", "actor-1", "actor-2", "actor-3", "actor-4", "actor-5"}) {
			got = append(got, owner[7])
		}
		testenv.Equal(t, string(algorithm), string(got), want)
	}
	testenv.Equal(t, "Kafka's partition for foobar", build(placement.Kafka, fleet(10)).Index("foobar"), 6)
}

func TestKnownEnvoyRing(t *testing.T) {
	table := testenv.Must(placement.New(named(numbered("127.0.0.1:9%d", 6)...), placement.Config{Algorithm: placement.EnvoyRing, MinRingSize: 12}))
	var points []string
	for point, node := range table.Points() {
		points = append(points, fmt.Sprint(point, node.Name[9:]))
	}
	testenv.Equal(t, "points", append(points[:3], points[11:]...), []string{"833437586790550860:94", "928266305478181108:92", "1033482794131418490:90", "16117243373044804889:90"})
}

// envoyMaglev follows the specification word for word.
func envoyMaglev(nodes []placement.Node, size uint64) []string {
	nodes = slices.DeleteFunc(slices.Clone(nodes), func(n placement.Node) bool { return n.Drained })
	slices.SortFunc(nodes, func(a, b placement.Node) int { return cmp.Compare(a.Name, b.Name) })
	var total, heaviest float64
	for _, node := range nodes {
		total, heaviest = total+float64(node.Weight), max(heaviest, float64(node.Weight))
	}
	cells, filled := make([]string, size), uint64(0)
	next, target := make([]uint64, len(nodes)), make([]float64, len(nodes))
	for round := 1.0; filled < size; round++ {
		for i, node := range nodes {
			if filled == size || round*(float64(node.Weight)/total) < target[i] {
				continue
			}
			target[i] += heaviest / total
			seeded := xxhash.NewWithSeed(1)
			testenv.Must(seeded.WriteString(node.Name))
			offset, skip := xxhash.Sum64String(node.Name)%size, seeded.Sum64()%(size-1)+1
			for cells[(offset+skip*next[i])%size] != "" {
				next[i]++
			}
			cells[(offset+skip*next[i])%size] = node.Name
			filled++
		}
	}
	return cells
}

func TestEnvoyMaglevAgainstReference(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		nodes, size := drawNodes(t, placement.Maglev), rapid.SampledFrom([]int{2, 7, 251, 5003}).Draw(t, "size")
		table := testenv.Must(placement.New(nodes, placement.Config{Algorithm: placement.EnvoyMaglev, TableSize: size}))
		testenv.Equal(t, "cells", slotOwners(table), envoyMaglev(nodes, uint64(size)))
	})
	nodes := []placement.Node{{Name: "c", Weight: 3}, {Name: "a", Weight: 7}, {Name: "b", Weight: 1}}
	testenv.Equal(t, "default size", slices.Equal(slotOwners(build(placement.EnvoyMaglev, nodes)), envoyMaglev(nodes, 65537)), true)
}

func TestEverythingWorksOnEveryProfile(t *testing.T) {
	sample := make([]string, 20_000)
	for i := range sample {
		sample[i] = fmt.Sprint(splitmix(uint64(i))) // twemproxy's hash clumps keys that count up
	}
	traffic := trafficOf(sample)
	for _, algorithm := range slices.DeleteFunc(placement.Algorithms(), func(a placement.Algorithm) bool { return !a.IsProfile() }) {
		t.Run(string(algorithm), func(t *testing.T) {
			nodes := fleet(9)
			for i := range nodes {
				nodes[i].Zone = fmt.Sprint(i % 3)
			}
			from := build(algorithm, nodes[:8])
			to := testenv.Must(from.With(nodes[8]))
			for _, key := range sample[:100] {
				all := to.Replicas(nil, key, 99)
				testenv.Equal(t, "nodes, and zones of the first three", []int{len(tally(namesOf(all))), len(tally([]string{all[0].Zone, all[1].Zone, all[2].Zone}))}, []int{9, 3})
				testenv.Equal(t, "prefix", replicas(to, key, 3), namesOf(all[:3]))
			}

			counted := plan(from, to, placement.PlanConfig{Traffic: traffic})
			moved := 0
			for _, key := range sample {
				if from.Locate(key).Name != to.Locate(key).Name {
					moved++
				}
			}
			testenv.Equal(t, "keys moved", counted.Volume.Keys, int64(moved))
			if algorithm != placement.DaprRendezvous || !testing.Short() {
				near(t, "share moved", plan(from, to, placement.PlanConfig{}).Moved, counted.Moved, 0.02)
			}
			for i, held := range to.Spread(nil) {
				near(t, "share", held.Share, counted.After[i].Share, 0.02)
			}

			b := balance(to, 0, 0)
			for range 90 {
				b.Acquire("hot")
			}
			testenv.Equal(t, "highest load", slices.Max(slices.Collect(maps.Values(loadsOf(b)))), 13)
		})
	}
}

func TestWhatAProfileCannotHonourIsAnError(t *testing.T) {
	heavy := []placement.Node{{Name: "a", Weight: 2}}
	for _, algorithm := range []placement.Algorithm{"dapr", "dapr-rendezvous", "groupcache", "go-redis", "redis-cluster", "kafka"} {
		_, err := placement.New(heavy, placement.Config{Algorithm: algorithm})
		testenv.ErrorHas(t, err, "takes no weights")
	}
	for want, config := range map[string]placement.Config{
		"ketama takes no vnodes":        {Algorithm: "ketama", VNodes: 160},
		"nginx takes no hash tag":       {Algorithm: "nginx", HashTag: "{}"},
		"always uses {}":                {Algorithm: "go-redis", HashTag: "[]"},
		"two ASCII characters":          {Algorithm: "twemproxy", HashTag: "{"},
		"ring takes no min ring size":   {Algorithm: "ring", MinRingSize: 5},
		"1024, is above the max ring":   {Algorithm: "envoy-ring", MaxRingSize: 100},
		"envoy-ring takes no table siz": {Algorithm: "envoy-ring", TableSize: 7},
		"is not prime":                  {Algorithm: "envoy-maglev", TableSize: 9},
	} {
		_, err := placement.New(fleet(3), config)
		testenv.ErrorHas(t, err, want)
	}
	_, err := build(placement.Kafka, fleet(3)).With(placement.Node{Name: "node-1", Drained: true})
	testenv.ErrorHas(t, err, "drained")
}

func pointsOf(algorithm placement.Algorithm, nodes []placement.Node) (points []uint64) {
	for point := range build(algorithm, nodes).Points() {
		points = append(points, point)
	}
	return points
}

func TestPortsInNames(t *testing.T) {
	same := func(algorithm placement.Algorithm, a, b string) bool {
		return slices.Equal(pointsOf(algorithm, named(a)), pointsOf(algorithm, named(b)))
	}
	testenv.Equal(t, "ketama", same(placement.Ketama, "a", "a:11211"), true)
	testenv.Equal(t, "nginx", same(placement.Nginx, "a", "a:80"), false)
	testenv.Equal(t, "nginx socket", same(placement.Nginx, "UNIX:/a", "/a"), true)
}

func TestProfilesMoveWhatTheirSystemsMove(t *testing.T) {
	testenv.Equal(t, "ketama points", []int{len(pointsOf(placement.Ketama, fleet(49))), len(pointsOf(placement.Ketama, fleet(50)))}, []int{49 * 160, 50 * 156})
	for algorithm, sizes := range map[placement.Algorithm][2]int{placement.Ketama: {49, 50}, placement.EnvoyRing: {5, 4}} {
		p := plan(build(algorithm, fleet(sizes[0])), build(algorithm, fleet(sizes[1])), placement.PlanConfig{})
		if p.Basis != placement.Exact || p.Moved < 1.2*p.Minimum {
			t.Errorf("%s: %s plan moves %v, and the minimum is %v", algorithm, p.Basis, p.Moved, p.Minimum)
		}
	}
}

func TestDaprSharedPoints(t *testing.T) {
	testenv.Equal(t, "warning", build(placement.Dapr, fleet(3)).Warning(), "")
	for _, names := range [][]string{{"10.0.0.1:5000", "10.0.0.1:50001"}, {"10.0.0.1:50001", "10.0.0.1:5000"}} {
		table := build(placement.Dapr, named(names...))
		testenv.Equal(t, "owner of a shared point", table.Locate("10.0.0.1:500010").Name, names[1])
		testenv.Equal(t, "warns", strings.Contains(table.Warning(), "share points"), true)
	}
}

func TestRedisSlotTable(t *testing.T) {
	master := func(name, slots string) placement.Node {
		return placement.Node{Name: name, Labels: map[string]string{placement.SlotsLabel: slots}}
	}
	dealt := build(placement.RedisCluster, named("a", "b", "c"))
	testenv.Equal(t, "dealt", tally(slotOwners(dealt)), map[string]int{"a": 5461, "b": 5462, "c": 5461})
	resharded := build(placement.RedisCluster, []placement.Node{master("c", "7,10923-16383"), master("b", "5461-10922"), master("a", "0-6 8-5460"), master("new", "")})
	p := plan(dealt, resharded, placement.PlanConfig{})
	testenv.Equal(t, "ranges", slices.Collect(p.Ranges()), []placement.RangeMove{{First: 7, Last: 7, From: "a", To: "c"}})
	testenv.Equal(t, "replicas", len(replicas(resharded, "key", 9)), 4)

	for slots, want := range map[string]string{"7": `slot 7 belongs to "c"`, "9-8": "not a slot", "16384": "not a slot", "-1": "not a slot"} {
		_, err := resharded.With(master("new", slots))
		testenv.ErrorHas(t, err, `node "new"`, want)
	}
	_, err := resharded.Without("b")
	testenv.ErrorHas(t, err, "slot 5461 has no owner")
}
