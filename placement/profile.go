package placement

import (
	"fmt"

	"github.com/hashloom/hashloom/placement/internal/engine"
	"github.com/hashloom/hashloom/placement/internal/keyhash"
	"github.com/hashloom/hashloom/placement/internal/profile"
)

// The profiles: algorithms that give every key to the node that another system
// gives it to. docs/profiles.md says what to call the nodes, and what each was
// checked against. Only the owner is that system's; replicas are hashloom's own.
const (
	// Dapr is the ring of Dapr's placement service.
	Dapr Algorithm = "dapr"
	// DaprRendezvous is the actor placement of Dapr's scheduler.
	DaprRendezvous Algorithm = "dapr-rendezvous"
	// Ketama is libmemcached's weighted ketama, and twemproxy with "hash: md5".
	Ketama Algorithm = "ketama"
	// Twemproxy is twemproxy with its default hash and distribution.
	Twemproxy Algorithm = "twemproxy"
	// Nginx is nginx's "hash KEY consistent".
	Nginx Algorithm = "nginx"
	// Groupcache is groupcache's consistenthash.
	Groupcache Algorithm = "groupcache"
	// GoRedis is the Ring client of go-redis.
	GoRedis Algorithm = "go-redis"
	// RedisCluster is Redis Cluster. Nodes own the slots in their [SlotsLabel] or,
	// if none has one, those that redis-cli deals to a new cluster in list order.
	RedisCluster Algorithm = "redis-cluster"
	// Kafka is the Java client's partitioner. Node i of the list is partition i.
	Kafka Algorithm = "kafka"
	// EnvoyRing is Envoy's RING_HASH and gRPC's ring_hash.
	EnvoyRing Algorithm = "envoy-ring"
	// EnvoyMaglev is Envoy's MAGLEV.
	EnvoyMaglev Algorithm = "envoy-maglev"
)

// SlotsLabel is the label in which a [RedisCluster] node lists its slots, such as
// "0-5460,7000".
const SlotsLabel = profile.SlotsLabel

// maxEnvoyRing is Envoy's own limit.
const maxEnvoyRing = 1 << 23

var profiles = []scheme{
	{
		name: Dapr, hash: keyhash.BLAKE2b, ordered: true, defaults: Config{VNodes: 100},
		build: ring(func(m []engine.Member, c Config) engine.RingSpec { return profile.Dapr(m, c.VNodes) }),
	},
	{
		name: DaprRendezvous, hash: keyhash.XXH64,
		build: always(func(m []engine.Member) *engine.Concatenated { return engine.NewConcatenated(m, "||") }),
	},
	{
		name: Ketama, hash: keyhash.MD5, weighted: true, ordered: true, takesHashTag: true,
		build: ring(func(m []engine.Member, _ Config) engine.RingSpec { return profile.Ketama(m) }),
	},
	{
		name: Twemproxy, hash: keyhash.TwemproxyFNV, weighted: true, takesHashTag: true,
		build: ring(func(m []engine.Member, _ Config) engine.RingSpec { return profile.Twemproxy(m) }),
	},
	{
		name: Nginx, hash: keyhash.CRC32, weighted: true, ordered: true,
		build: ring(func(m []engine.Member, _ Config) engine.RingSpec { return profile.Nginx(m) }),
	},
	{
		name: Groupcache, hash: keyhash.CRC32, ordered: true, defaults: Config{VNodes: 50},
		build: ring(func(m []engine.Member, c Config) engine.RingSpec { return profile.Groupcache(m, c.VNodes) }),
	},
	{name: GoRedis, hash: keyhash.XXH64, fixedHashTag: "{}", build: always(engine.NewRendezvous)},
	{
		name: RedisCluster, hash: keyhash.RedisSlot, fixedHashTag: "{}", ordered: true,
		build: func(m []engine.Member, _ *Table) (engine.Engine, error) { return profile.RedisCluster(m) },
	},
	{name: Kafka, hash: keyhash.KafkaMurmur2, ordered: true, undrainable: true, build: always(engine.NewModulo)},
	{
		name: EnvoyRing, hash: keyhash.XXH64, weighted: true, ordered: true,
		defaults: Config{MinRingSize: 1024, MaxRingSize: maxEnvoyRing},
		build: ring(func(m []engine.Member, c Config) engine.RingSpec {
			return profile.EnvoyRing(m, c.MinRingSize, c.MaxRingSize)
		}),
	},
	{
		name: EnvoyMaglev, hash: keyhash.XXH64, weighted: true, defaults: Config{TableSize: 65537},
		build: func(m []engine.Member, t *Table) (engine.Engine, error) {
			return profile.EnvoyMaglev(m, t.config.TableSize), nil
		},
	},
}

// Warning is empty, or says why the system that the table follows may disagree
// with it.
func (t *Table) Warning() string {
	if t.config.Algorithm != Dapr {
		return ""
	}
	previous := engine.Point{Owner: t.engine.Owner(0)}
	for p := range t.engine.(*engine.Ring).Points() {
		if p.Hash == previous.Hash && p.Owner != previous.Owner {
			return fmt.Sprintf("%q and %q share points of the ring; the later in the list gets them here, but Dapr's own choice changes each time it builds the ring",
				t.nodes[p.Owner].Name, t.nodes[previous.Owner].Name)
		}
		previous = p
	}
	return ""
}
