package adapter_test

import (
	"fmt"
	"net"
	"testing"

	"github.com/hashloom/hashloom/internal/testenv"
	"github.com/hashloom/hashloom/placement"
	"github.com/hashloom/hashloom/placement/adapter"
)

// The tests with the real clients are in the bench module.

func build(algorithm placement.Algorithm, nodes ...placement.Node) *placement.Table {
	return testenv.Must(placement.New(nodes, placement.Config{Algorithm: algorithm}))
}

func TestRedisRingLeavesOutShardsThatAreDown(t *testing.T) {
	a, b, c := placement.Node{Name: "a"}, placement.Node{Name: "b"}, placement.Node{Name: "c"}
	ring, rest := adapter.NewRedisRing(build("", a, b, c), []string{"c", "unknown", "a"}), build("", a, c)
	partitions := build(placement.Kafka, a, b, c)
	fixed, dead := adapter.NewRedisRing(partitions, []string{"a"}), adapter.NewRedisRing(rest, nil)
	for i := range 200 {
		key := fmt.Sprint("key", i)
		testenv.Equal(t, "shard", ring.Get(key), rest.Locate(key).Name)
		testenv.Equal(t, "shard where none can be left out", fixed.Get(key), map[string]string{"a": "a"}[partitions.Locate(key).Name])
		testenv.Equal(t, "shard when all are down", dead.Get(key), "")
	}
	testenv.NoAllocs(t, "Get", func() { ring.Get("key") })
}

func TestMemcacheAddresses(t *testing.T) {
	selector := adapter.NewMemcacheSelector(build("", placement.Node{Name: "old"}))
	selector.Update(build(placement.Ketama, []placement.Node{
		{Name: "host"}, {Name: "host:1"}, {Name: "::1"}, {Name: "alias", Addr: "/run/m.sock"}, {Name: "gone", Drained: true},
	}...))
	var got []string
	testenv.OK(t, selector.Each(func(addr net.Addr) error {
		got = append(got, addr.Network()+" "+addr.String())
		return nil
	}))
	testenv.Equal(t, "addresses", got, []string{"tcp host:11211", "tcp host:1", "tcp [::1]:11211", "unix /run/m.sock"})
	testenv.NoAllocs(t, "PickServer", func() { testenv.Must(selector.PickServer("key")) })
}
