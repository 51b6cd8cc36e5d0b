package placebench

import (
	"fmt"
	"strings"

	"github.com/redis/go-redis/v9"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/hashloom/hashloom/bench/harness"
	"github.com/hashloom/hashloom/placement"
)

// Profiles runs the rows for the algorithms of other systems.
func Profiles(s *harness.Suite) {
	keys := harness.RandomKeys(s.Size(1<<20, 100), 17, 31)
	for _, race := range []struct {
		algorithm placement.Algorithm
		rival
	}{
		{placement.Groupcache, rival{"groupcache", groupcacheLookups, everywhere(3)}},
		{placement.GoRedis, rival{"go-redis", goRedisLookups, [3]float64{2, 7}}},
		{placement.Dapr, rival{"Dapr", daprLookups, everywhere(1.25)}},
		{placement.Ketama, rival{"serialx/hashring", serialxLookups, everywhere(1.5)}},
		{placement.Kafka, rival{name: "franz-go", lookups: franzLookups}},
	} {
		raceLookups(s, race.algorithm, keys, "17-31 B", race.rival)
	}
	for _, algorithm := range []placement.Algorithm{
		placement.DaprRendezvous, placement.Twemproxy, placement.Nginx, placement.RedisCluster, placement.EnvoyRing, placement.EnvoyMaglev,
	} {
		s.Race(fmt.Sprintf("%s lookup, 100 nodes, 17-31 B", algorithm), func() harness.Loop { return locating(newTable(hosts(100, 0), algorithm), keys.Strings) })
	}
}

// goRedisLookups does what the Ring does for a key: it looks for a hash tag, in code
// that cannot be imported, and then asks its hash. These keys have no tags.
func goRedisLookups(names []string, keys harness.Keys) harness.Loop {
	ring := redis.NewRing(&redis.RingOptions{})
	hash := ring.Options().NewConsistentHash(names)
	harness.Check(ring.Close())
	return harness.Over(keys.Strings, func(keys []string) (sum int) {
		for _, key := range keys {
			sum += strings.IndexByte(key, '{') + len(hash.Get(key))
		}
		return sum
	})
}

// serialxLookups has ketama's 160 points a node: it makes one for each unit of weight.
func serialxLookups(names []string, keys harness.Keys) harness.Loop {
	ring := newSerialx(names, 160)
	return harness.Over(keys.Strings, func(keys []string) (sum int) {
		for _, key := range keys {
			owner, _ := ring.GetNode(key)
			sum += len(owner)
		}
		return sum
	})
}

func franzLookups(names []string, keys harness.Keys) harness.Loop {
	partitioner, record := kgo.StickyKeyPartitioner(nil).ForTopic("topic"), new(kgo.Record)
	return harness.Over(keys.Bytes, func(keys [][]byte) (sum int) {
		for _, record.Key = range keys {
			sum += len(names[partitioner.Partition(record, len(names))])
		}
		return sum
	})
}
