package redisfilter_test

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/valkey-io/valkey-go"

	"github.com/hashloom/hashloom/filter"
	"github.com/hashloom/hashloom/filter/redisfilter"
	"github.com/hashloom/hashloom/internal/testenv"
)

// threeShards takes a little over 16 MiB.
var threeShards = filter.Config{Capacity: 14_000_000}

func keys(first, count int) []string {
	list := make([]string, count)
	for i := range list {
		list[i] = "any\r\nbytes \x00\xff" + strconv.Itoa(first+i)
	}
	return list
}

func dial(t *testing.T, addr string) valkey.Client {
	t.Helper()
	client, _, err := redisfilter.Dial("redis://" + addr + "#name")
	testenv.OK(t, err)
	t.Cleanup(client.Close)
	return client
}

func do(t *testing.T, client valkey.Client, words ...string) valkey.ValkeyResult {
	t.Helper()
	reply := client.Do(t.Context(), client.B().Arbitrary(words...).Build())
	testenv.OK(t, reply.Error())
	return reply
}

func stored(t *testing.T, client valkey.Client) (names []string) {
	t.Helper()
	for _, node := range client.Nodes() {
		names = append(names, testenv.Must(do(t, node, "KEYS", "*").AsStrSlice())...)
	}
	slices.Sort(names)
	return names
}

// cluster starts two nodes with half the slots each, and returns the address of one.
func cluster(t *testing.T) string {
	t.Helper()
	var nodes []valkey.Client
	var addr, bus string
	for _, slots := range [][2]string{{"0", "8191"}, {"8192", "16383"}} {
		previous, previousBus := addr, bus
		bus = testenv.FreePort(t)
		addr = testenv.Redis(t, "--cluster-enabled", "yes", "--cluster-port", bus, "--cluster-announce-ip", "127.0.0.1")
		node := testenv.Must(valkey.NewClient(valkey.ClientOption{InitAddress: []string{addr}, ForceSingleClient: true}))
		t.Cleanup(node.Close)
		do(t, node, "CLUSTER", "ADDSLOTSRANGE", slots[0], slots[1])
		if host, port, found := strings.Cut(previous, ":"); found {
			do(t, node, "CLUSTER", "MEET", host, port, previousBus)
		}
		nodes = append(nodes, node)
	}
	for _, node := range nodes {
		for start := time.Now(); !strings.Contains(testenv.Must(do(t, node, "CLUSTER", "INFO").ToString()), "cluster_state:ok"); time.Sleep(20 * time.Millisecond) {
			if time.Since(start) > time.Minute {
				t.Fatal("the cluster did not form")
			}
		}
	}
	return addr
}

func TestSameBitsAsALocalFilter(t *testing.T) {
	for name, start := range map[string]func(*testing.T) string{"standalone": func(t *testing.T) string { return testenv.Redis(t) }, "cluster": cluster} {
		t.Run(name, func(t *testing.T) {
			client := dial(t, start(t))
			for _, config := range []filter.Config{threeShards, {Capacity: 9000, Rate: 0.3}, {Capacity: 9000, Rate: 1e-6}} {
				sameBits(t, client, config)
			}
		})
	}
}

func sameBits(t *testing.T, client valkey.Client, config filter.Config) {
	ctx, local := t.Context(), testenv.Must(filter.NewBloom(config))
	local.AddBatch(keys(0, 1000))
	remote := testenv.Must(redisfilter.Upload(ctx, client, "f", local))

	got, want := make([]bool, 6000), make([]bool, 6000)
	testenv.OK(t, remote.AddBatchNew(ctx, keys(500, 3000), got))
	local.AddBatchNew(keys(500, 3000), want)
	testenv.Equal(t, "new", got, want)
	testenv.OK(t, remote.HasBatch(ctx, keys(0, 6000), got))
	local.HasBatch(keys(0, 6000), want)
	testenv.Equal(t, "found", got, want)
	testenv.Equal(t, "info", testenv.Must(remote.Info(ctx)), local.Info())

	other := testenv.Must(filter.NewBloom(config))
	other.AddBatch(keys(3000, 3000))
	testenv.OK(t, errors.Join(remote.Union(ctx, other), local.Union(other)))
	copied := testenv.Must(remote.Download(ctx))
	testenv.Equal(t, "same copy", copied.Info() == local.Info() && slices.Equal(copied.Bits(), local.Bits()), true)

	testenv.OK(t, remote.Delete(ctx))
	testenv.Equal(t, "keys left", stored(t, client), nil)
}

func TestOneClientHearsNew(t *testing.T) {
	addr, list := testenv.Redis(t), keys(0, 5000)
	var heard atomic.Int64
	var group sync.WaitGroup
	for range 4 {
		client := dial(t, addr)
		group.Go(func() {
			remote := testenv.Must(redisfilter.Create(t.Context(), client, "f", threeShards))
			for piece := range slices.Chunk(list, 50) {
				fresh := make([]bool, len(piece))
				if err := remote.AddBatchNew(t.Context(), piece, fresh); err != nil {
					t.Error(err)
				}
				heard.Add(int64(len(slices.DeleteFunc(fresh, func(isNew bool) bool { return !isNew }))))
			}
		})
	}
	group.Wait()
	testenv.Equal(t, "heard new", heard.Load(), 5000)
	testenv.Equal(t, "strings", len(stored(t, dial(t, addr))), 4)
}

func TestALostShardIsNeverAbsent(t *testing.T) {
	ctx, client, list := t.Context(), dial(t, testenv.Redis(t)), keys(0, 100)
	remote := testenv.Must(redisfilter.Create(ctx, client, "f", threeShards))
	testenv.OK(t, remote.AddBatch(ctx, list))
	do(t, client, "DEL", stored(t, client)[1])
	for range 2 { // the second time, the add has made the string again
		for _, key := range list {
			if has, err := remote.Has(ctx, key); !has && !errors.Is(err, redisfilter.ErrLost) {
				t.Fatalf("%q is absent, with the error %v", key, err)
			}
		}
		_, infoErr := remote.Info(ctx)
		_, downloadErr := remote.Download(ctx)
		for _, err := range []error{infoErr, downloadErr, remote.AddBatch(ctx, list)} {
			testenv.ErrorHas(t, err, `filter "f"`, "lost")
		}
	}
}

func TestAHandleFollowsAnUpload(t *testing.T) {
	ctx, client := t.Context(), dial(t, testenv.Redis(t))
	old, local := testenv.Must(redisfilter.Create(ctx, client, "f", threeShards)), testenv.Must(filter.NewBloom(filter.Config{}))
	local.Add("uploaded")
	current := testenv.Must(redisfilter.Upload(ctx, client, "f", local))
	testenv.Equal(t, "new", testenv.Must(old.AddBytes(ctx, []byte("added"))), true)
	testenv.Equal(t, "found", testenv.Must(old.Has(ctx, "uploaded")) && testenv.Must(current.HasBytes(ctx, []byte("added"))), true)
	testenv.Equal(t, "strings", len(stored(t, client)), 2)
}

func TestPastTheLimitOfOneString(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes 1 GB in the server")
	}
	remote := testenv.Must(redisfilter.Create(t.Context(), dial(t, testenv.Redis(t)), "f", filter.Config{Capacity: 800_000_000}))
	testenv.OK(t, remote.AddBatch(t.Context(), keys(0, 2000)))
	found := make([]bool, 2001)
	testenv.OK(t, remote.HasBatch(t.Context(), keys(0, 2001), found))
	testenv.Equal(t, "first absent", slices.Index(found, false), 2000)
}

func TestRefusals(t *testing.T) {
	ctx, client := t.Context(), dial(t, testenv.Redis(t, "--maxmemory", "12mb"))
	do(t, client, "SET", "text", "mine")
	do(t, client, "RPUSH", "list", "mine")
	do(t, client, "SET", "later", `{"hashloom_filter":2}`)
	for name, cause := range map[string]string{"text": "not a hashloom filter", "list": "not a hashloom filter", "later": "later hashloom", "{a}": "braces"} {
		_, err := redisfilter.Upload(ctx, client, name, testenv.Must(filter.NewBloom(filter.Config{})))
		testenv.ErrorHas(t, err, cause)
	}
	_, err := redisfilter.Create(ctx, client, "big", threeShards)
	testenv.ErrorHas(t, err, "OOM")
	testenv.Equal(t, "keys", stored(t, client), []string{"later", "list", "text"})
}

func TestCreateRefusesAnotherConfig(t *testing.T) {
	client := dial(t, testenv.Redis(t))
	testenv.Must(redisfilter.Create(t.Context(), client, "f", filter.Config{}))
	_, err := redisfilter.Create(t.Context(), client, "f", filter.Config{Rate: 0.1})
	testenv.ErrorHas(t, err, "exists, for 1000 keys")
}

func TestPasswords(t *testing.T) {
	addr := testenv.Redis(t, "--requirepass", "right")
	client, name, err := redisfilter.Dial("redis://:right@" + addr + "/3#a%20b")
	testenv.OK(t, err)
	client.Close()
	testenv.Equal(t, "name", name, "a b")
	for _, form := range []string{"redis://:hidden@%s#f", "redis://:hidden@%s", "redis://:hidden%%zz@%s#f", "redis://:hidden@%s/x#f"} {
		if _, _, err := redisfilter.Dial(fmt.Sprintf(form, addr)); err == nil || strings.Contains(err.Error(), "hidden") {
			t.Errorf("%s gives the error %v", form, err)
		}
	}
}

func TestKnownLayout(t *testing.T) {
	client, local := dial(t, testenv.Redis(t)), testenv.Must(filter.NewBloom(filter.Config{Capacity: 10}))
	local.Add("key")
	do(t, client, "SET", "f", `{"hashloom_filter":1,"generation":"G","capacity":10,"rate":0.01,"bytes":64,"probes":8}`)
	do(t, client, "SET", "f:G:0", string(local.Bits())+"HLSHARD1\x00\x00\x00\x00\x00\x00\x00\x01")
	copied := testenv.Must(testenv.Must(redisfilter.Open(t.Context(), client, "f")).Download(t.Context()))
	testenv.Equal(t, "filter", copied, local)
}
