package clusterbench

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashloom/hashloom/bench/harness"
	"github.com/hashloom/hashloom/cluster"
	"github.com/hashloom/hashloom/placement"
)

const (
	table = "fleet"
	// quiet is longer than the daemon's least time between deltas.
	quiet = 150 * time.Millisecond
)

var ctx = context.Background()

func (b bench) startDaemon() harness.Server {
	address := harness.FreeAddresses(1)[0]
	daemon := harness.Start(address, b.hashloomd(), "serve", "--listen", address, "--data-dir", b.Folder())
	harness.Must(newClient(daemon).Configure(ctx, table, placement.Config{}))
	return daemon
}

// newClient returns one with connections of its own, as each process has.
func newClient(daemon harness.Server) *cluster.Client {
	return harness.Must(cluster.NewClient(cluster.Config{Servers: []string{daemon.URL()}, Logger: slog.New(slog.DiscardHandler)}))
}

func node(i int) placement.Node {
	return placement.Node{Name: fmt.Sprintf("node-%d", i), Addr: fmt.Sprintf("10.0.%d.%d:50002", i/250, i%250+1)}
}

func join(client *cluster.Client, i int) *cluster.Member {
	return harness.Must(client.Join(ctx, cluster.JoinConfig{Table: table, Node: node(i), TTL: 30 * time.Second}))
}

func each(n int, do func(i int)) {
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() { do(i) })
	}
	group.Wait()
}

// An audience is watchers that each know how many nodes they have heard of.
type audience struct {
	goal    atomic.Int64
	reached sync.WaitGroup
	stops   []func()
}

// A watch starts one watcher, which reports each new number of nodes.
type watch func(daemon harness.Server, report func(nodes int)) (stop func())

func newAudience(daemon harness.Server, size, nodes int, start watch) *audience {
	a := &audience{stops: make([]func(), size)}
	a.time(nodes, func() {
		each(size, func(i int) {
			a.stops[i] = start(daemon, func(nodes int) {
				if int64(nodes) == a.goal.Load() {
					a.reached.Done()
				}
			})
		})
	})
	return a
}

// time returns the nanoseconds from the start of change until every watcher has so many nodes.
func (a *audience) time(nodes int, change func()) float64 {
	time.Sleep(quiet)
	a.goal.Store(int64(nodes))
	a.reached.Add(len(a.stops))
	start := time.Now()
	change()
	a.reached.Wait()
	return float64(time.Since(start))
}

func (a *audience) stop() {
	for _, stop := range a.stops {
		stop()
	}
}

// streamWatch receives each event whole and counts its nodes, but builds no table.
// In a fleet that work is done on each watcher's own machine.
func streamWatch(daemon harness.Server, report func(int)) func() {
	conn := harness.Must(net.Dial("tcp", daemon.Address))
	harness.Must(io.WriteString(conn, "GET /v1/tables/"+table+"/watch HTTP/1.1\r\nHost: localhost\r\n\r\n"))
	resp := harness.Must(http.ReadResponse(bufio.NewReader(conn), nil)) //nolint:bodyclose // closing the connection ends it
	go func() {
		lines := bufio.NewScanner(resp.Body)
		lines.Buffer(nil, 64<<20)
		for nodes := 0; lines.Scan(); {
			if joined := bytes.Count(lines.Bytes(), []byte(`"name":`)); joined > 0 {
				nodes += joined
				report(nodes)
			}
		}
	}()
	return func() { harness.Check(conn.Close()) }
}

// clientWatch is the real client, which reports once its new table is in use.
func clientWatch(daemon harness.Server, report func(int)) func() {
	return harness.Must(newClient(daemon).Watch(ctx, cluster.WatchConfig{
		Tables: []string{table}, OnChange: func(change cluster.Change) { report(change.To.Len()) },
	})).Close
}

func (b bench) oneJoin() {
	for _, c := range []struct {
		row             string
		watchers, nodes int
		start           watch
		limit           time.Duration
	}{
		{"one join reaches 100 watchers", 100, 100, streamWatch, 15 * time.Millisecond},
		{"one join reaches 1,000 watchers", 1000, 1000, streamWatch, 75 * time.Millisecond},
		{"one join is in use in 100 Go clients that share the cores", 100, 100, clientWatch, 15 * time.Millisecond},
		{"one join is in use in 1 Go client, 1,000 nodes", 1, 1000, clientWatch, 15 * time.Millisecond},
	} {
		if !b.Wants(c.row) {
			continue
		}
		daemon, nodes := b.startDaemon(), b.Size(c.nodes, 3)
		client := newClient(daemon)
		members := make([]*cluster.Member, nodes+b.Size(15, 1))
		each(nodes, func(i int) { members[i] = join(client, i) })
		watchers := newAudience(daemon, b.Size(c.watchers, 1), nodes, c.start)
		var times []float64
		for i := nodes; i < len(members); i++ {
			times = append(times, watchers.time(i+1, func() { members[i] = join(client, i) }))
		}
		b.AtMost(c.row, harness.Nanoseconds, harness.Median(times), float64(c.limit))
		finish(daemon, watchers, members)
	}
}

func (b bench) allJoin() {
	const row = "1,000 simultaneous joins reach 1,000 watchers"
	if !b.Wants(row) {
		return
	}
	var times, peaks []float64
	for range b.Size(3, 1) {
		daemon, size := b.startDaemon(), b.Size(1000, 3)
		harness.Must(newClient(daemon).Pin(ctx, table, node(size)))
		watchers, members := newAudience(daemon, size, 1, streamWatch), make([]*cluster.Member, size)
		times = append(times, watchers.time(size+1, func() { each(size, func(i int) { members[i] = join(newClient(daemon), i) }) }))
		peaks = append(peaks, harness.PeakOf(daemon.Command.Process))
		finish(daemon, watchers, members)
	}
	b.AtMost(row, harness.Nanoseconds, harness.Median(times), float64(time.Second))
	b.AtMost(row+", the daemon's peak memory", harness.MB, slices.Max(peaks), 200e6)
}

func finish(daemon harness.Server, watchers *audience, members []*cluster.Member) {
	watchers.goal.Store(-1)
	watchers.stop()
	each(len(members), func(i int) { harness.Check(members[i].Close()) })
	daemon.Kill()
}
