package profiletest

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/hashloom/hashloom/internal/nodefile"
	"github.com/hashloom/hashloom/internal/testenv"
	"github.com/hashloom/hashloom/placement"
	"github.com/hashloom/hashloom/placement/adapter"
)

const patience = 30 * time.Second

func connect(t *testing.T, addr string) *redis.Client {
	t.Helper()
	client := redis.NewClient(&redis.Options{Addr: addr, ReadTimeout: patience})
	t.Cleanup(func() { testenv.OK(t, client.Close()) })
	return client
}

// The go-redis profile follows the client's own hash, and through the adapter the
// client follows any table.
func TestAgainstGoRedis(t *testing.T) {
	clients := map[string]*redis.Client{}
	var addrs []string
	for range 8 {
		addr := testenv.Redis(t)
		addrs, clients[addr] = append(addrs, addr), connect(t, addr)
	}
	random := newRandom()
	for round, algorithm := range []placement.Algorithm{placement.GoRedis, placement.GoRedis, placement.GoRedis, placement.Slots, placement.Ketama} {
		var nodes []placement.Node
		for _, addr := range addrs[:2+random.IntN(len(addrs)-1)] {
			nodes = append(nodes, placement.Node{Name: fmt.Sprint("shard", random.Uint32()), Addr: addr})
		}
		table := build(algorithm, nodes)
		options := &redis.RingOptions{Addrs: adapter.RedisAddrs(table), ReadTimeout: patience}
		if algorithm != placement.GoRedis {
			options.NewConsistentHash = func(live []string) redis.ConsistentHash { return adapter.NewRedisRing(table, live) }
		}
		ring := redis.NewRing(options)
		for _, key := range randomKeys(random, 300) {
			if algorithm != placement.GoRedis {
				key = strings.ReplaceAll(key, "{", "(")
			}
			testenv.OK(t, ring.Set(t.Context(), key, round, 0).Err())
			testenv.Equal(t, key, clients[table.Locate(key).Addr].Get(t.Context(), key).Val(), fmt.Sprint(round))
		}
		testenv.OK(t, ring.Close())
	}
}

func TestAgainstRedisCluster(t *testing.T) {
	random, ctx := newRandom(), t.Context()
	nodes, clients := make([]placement.Node, 3+random.IntN(5)), map[string]*redis.Client{}
	for i := range nodes {
		nodes[i].Name = testenv.Redis(t, "--cluster-enabled", "yes", "--cluster-port", testenv.FreePort(t))
		clients[nodes[i].Name] = connect(t, nodes[i].Name)
	}
	create := exec.Command(testenv.Program(t, "redis-cli"), append([]string{"--cluster-yes", "--cluster", "create"}, namesOf(nodes)...)...)
	if output, err := create.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	for _, client := range clients {
		for start := time.Now(); !strings.Contains(client.ClusterInfo(ctx).Val(), "cluster_state:ok") && time.Since(start) < patience; {
			time.Sleep(20 * time.Millisecond)
		}
	}
	// A node answers MOVED for any key that is not its own.
	check := func(table *placement.Table) {
		for _, key := range randomKeys(random, 1000) {
			slot, _ := table.Slot(key)
			owner := clients[table.Locate(key).Name]
			testenv.Equal(t, "slot of "+key, int64(slot), owner.ClusterKeySlot(ctx, key).Val())
			testenv.OK(t, owner.Exists(ctx, key).Err())
		}
	}
	check(build(placement.RedisCluster, nodes))

	from, to := clients[nodes[0].Name], clients[nodes[1].Name]
	for _, slot := range random.Perm(2000)[:500] {
		for _, client := range []*redis.Client{to, from} {
			testenv.OK(t, client.Do(ctx, "cluster", "setslot", slot, "node", to.ClusterMyID(ctx).Val()).Err())
		}
	}
	list := testenv.Must(nodefile.Read(testenv.File(t, "nodes", to.ClusterNodes(ctx).Val())))
	check(testenv.Must(list.Table(placement.Config{Algorithm: placement.RedisCluster})))
}
