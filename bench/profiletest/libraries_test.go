package profiletest

import (
	"testing"

	dapr "github.com/dapr/dapr/pkg/placement/hashing"
	"github.com/dgryski/go-jump"
	"github.com/golang/groupcache/consistenthash"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/zeebo/xxh3"

	"github.com/hashloom/hashloom/internal/testenv"
	"github.com/hashloom/hashloom/placement"
)

func TestAgainstLibraries(t *testing.T) {
	for algorithm, oracle := range map[placement.Algorithm]func(names []string) func(key string) string{
		placement.Dapr: func(names []string) func(string) string {
			hosts := map[string]*dapr.Host{}
			for _, name := range names {
				hosts[name] = dapr.NewHost(name, "app", 0, 0)
			}
			ring := dapr.NewFromExisting(hosts, 100, dapr.NewVirtualNodesCache())
			return func(key string) string { return testenv.Must(ring.Get(key)) }
		},
		placement.Groupcache: func(names []string) func(string) string {
			ring := consistenthash.New(50, nil)
			ring.Add(names...)
			return ring.Get
		},
		placement.Kafka: func(names []string) func(string) string {
			partitioner := kgo.StickyKeyPartitioner(nil).ForTopic("topic")
			return func(key string) string {
				return names[partitioner.Partition(&kgo.Record{Key: []byte(key)}, len(names))]
			}
		},
		placement.Jump: func(names []string) func(string) string {
			return func(key string) string { return names[jump.Hash(xxh3.HashString(key), len(names))] }
		},
	} {
		random := newRandom()
		for range 20 {
			nodes := randomNodes(random, 1)
			table, owner := build(algorithm, nodes), oracle(namesOf(nodes))
			for _, key := range randomKeys(random, 1000) {
				testenv.Equal(t, string(algorithm)+" "+key, table.Locate(key).Name, owner(key))
			}
		}
	}
}
