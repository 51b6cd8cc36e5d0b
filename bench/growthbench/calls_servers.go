package growthbench

import (
	"log/slog"
	"net"
	"time"

	"github.com/hashloom/hashloom/bench/harness"
	"github.com/hashloom/hashloom/cluster"
	"github.com/hashloom/hashloom/cluster/api"
	"github.com/hashloom/hashloom/filter"
	"github.com/hashloom/hashloom/filter/redisfilter"
	"github.com/hashloom/hashloom/placement"
)

func service(t *timer, n int) {
	const table = "carts"
	address := harness.FreeAddresses(1)[0]
	daemon := harness.Start(address, t.suite.Build("../cmd/hashloomd"), "serve", "--listen", address, "--data-dir", t.suite.Folder())
	defer daemon.Kill()
	client := harness.Must(cluster.NewClient(cluster.Config{Servers: []string{daemon.URL()}, Logger: slog.New(slog.DiscardHandler)}))
	join := func(i int) *cluster.Member {
		return harness.Must(client.Join(ctx, cluster.JoinConfig{Table: table, Node: node(i), TTL: time.Minute}))
	}
	harness.Check(join(n).Close()) // it waits for the daemon to be ready

	t.each("Pin", n, func(i int) { harness.Must(client.Pin(ctx, table, node(i))) })
	t.whole("Join, Close", func() { harness.Check(join(n).Close()) })
	t.over("Reweight", n, func(i int) { harness.Must(client.Reweight(ctx, table, node(i).Name, 2)) })
	t.whole("Get", func() { harness.Must(client.Get(ctx, table)) })
	t.whole("Status", func() { harness.Must(client.Status(ctx, table)) })
	t.whole("Preview", func() { harness.Must(client.Preview(ctx, table, api.Edit{Set: []placement.Node{node(n)}})) })
	t.whole("Watch, Close", func() { harness.Must(client.Watch(ctx, cluster.WatchConfig{Tables: []string{table}})).Close() })

	hashloom := t.suite.Hashloom()
	for _, args := range [][]string{{"status"}, {"locate", "user:17"}, {"drain", "--name", node(0).Name}} {
		run := harness.Process(hashloom, append([]string{"cluster", "--server", daemon.URL(), "--table", table}, args...)...)
		t.whole("`hashloom cluster "+args[0]+"`", func() { run(1) })
	}
}

func sharedFilters(t *timer, n int) {
	address := harness.FreeAddresses(1)[0]
	host, port, _ := net.SplitHostPort(address)
	defer harness.Start(address, "redis-server", "--bind", host, "--port", port, "--save", "").Kill()
	client, name, err := redisfilter.Dial("redis://" + address + "#seen")
	harness.Check(err)
	defer client.Close()

	keys, found := list(n, key), make([]bool, n)
	shared := harness.Must(redisfilter.Create(ctx, client, name, filter.Config{Capacity: uint64(2 * n)}))
	var local *filter.Bloom
	t.over("Add", n, func(i int) { harness.Must(shared.Add(ctx, keys[i])) })
	t.over("Has", n, func(i int) { harness.Must(shared.Has(ctx, keys[i])) })
	t.whole("AddBatch", func() { harness.Check(shared.AddBatch(ctx, keys)) })
	t.whole("HasBatch", func() { harness.Check(shared.HasBatch(ctx, keys, found)) })
	t.whole("Download", func() { local = harness.Must(shared.Download(ctx)) })
	t.whole("Union", func() { harness.Check(shared.Union(ctx, local)) })
	t.whole("Upload", func() { harness.Must(redisfilter.Upload(ctx, client, "copy", local)) })
}
