package profiletest

import (
	"fmt"
	"os/user"
	"strings"
	"testing"

	"github.com/bradfitz/gomemcache/memcache"

	"github.com/hashloom/hashloom/internal/nodefile"
	"github.com/hashloom/hashloom/internal/testenv"
	"github.com/hashloom/hashloom/placement"
	"github.com/hashloom/hashloom/placement/adapter"
)

const poolConfig = `pool:
  listen: 127.0.0.1:%s
  distribution: ketama
  %s
  servers:
%s`

// Keys are stored through twemproxy, and then read straight from the servers by
// gomemcache with the adapter, which finds them only if all agree.
func TestAgainstTwemproxy(t *testing.T) {
	testenv.Program(t, "nutcracker")
	addrs := make([]string, 12)
	for i := range addrs {
		port := testenv.FreePort(t)
		addrs[i] = testenv.Serve(t, port, "memcached", "-l", "127.0.0.1", "-p", port, "-t", "1", "-u", testenv.Must(user.Current()).Username)
	}
	random, round := newRandom(), 0
	for _, c := range []struct {
		settings string
		config   placement.Config
	}{
		{"hash: fnv1a_64", placement.Config{Algorithm: placement.Twemproxy}},
		{`hash_tag: "{}"`, placement.Config{Algorithm: placement.Twemproxy, HashTag: "{}"}},
		{"hash: md5", placement.Config{Algorithm: placement.Ketama}},
		{"hash: md5\n  hash_tag: \"::\"", placement.Config{Algorithm: placement.Ketama, HashTag: "::"}},
	} {
		for range 3 {
			var servers strings.Builder
			for _, i := range random.Perm(len(addrs))[:2+random.IntN(len(addrs)-1)] {
				alias := []string{"", fmt.Sprint(" shard", i)}[random.IntN(2)]
				fmt.Fprintf(&servers, "   - %s:%d%s\n", addrs[i], 1+random.IntN(5), alias)
			}
			port := testenv.FreePort(t)
			config := testenv.File(t, "pool.yml", fmt.Sprintf(poolConfig, port, c.settings, &servers))
			proxy := memcache.New(testenv.Serve(t, port, "nutcracker", "-c", config, "-a", "127.0.0.1", "-s", testenv.FreePort(t)))

			list := testenv.Must(nodefile.Read(testenv.File(t, "servers", servers.String()), c.config.Algorithm))
			direct := memcache.NewFromSelector(adapter.NewMemcacheSelector(testenv.Must(list.Table(c.config))))
			proxy.Timeout, direct.Timeout = patience, patience
			round++
			keys, value := randomKeys(random, 300), fmt.Sprint(round)
			for _, key := range keys {
				testenv.OK(t, proxy.Set(&memcache.Item{Key: key, Value: []byte(value)}))
			}
			items := testenv.Must(direct.GetMulti(keys))
			for _, key := range keys {
				if items[key] == nil || string(items[key].Value) != value {
					t.Fatalf("%+v: %q is not where the table says; the servers are\n%s", c.config, key, &servers)
				}
			}
			testenv.OK(t, direct.Ping())
		}
	}
}
