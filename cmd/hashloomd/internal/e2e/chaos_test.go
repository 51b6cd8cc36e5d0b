//go:build unix

package e2e

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/hashloom/hashloom/cluster"
	"github.com/hashloom/hashloom/internal/testenv"
	"github.com/hashloom/hashloom/placement"
)

const (
	liveTTL   = 4 * time.Second
	victimTTL = 2 * time.Second
	everyone  = "a b c(drained)"
)

var chosenConfig = placement.Config{Algorithm: placement.Maglev, TableSize: 1009}

// A fleet is three etcd members, two daemons, three nodes that must never be
// evicted, and a watcher for each daemon.
type fleet struct {
	t         *testing.T
	etcd      []*etcdMember
	daemons   []*daemon
	client    *cluster.Client
	witnesses []*witness
	weight    int // of node a, as last acknowledged
}

func startFleet(t *testing.T) *fleet {
	t.Helper()
	f := &fleet{t: t, weight: 1}
	var urls string
	f.etcd, urls = startEtcd(t, 3, "http")
	// The first daemon talks to the leader, and so loses its member with it.
	leader, others := leaderOf(t, f.etcd)
	one, two := startDaemon(t, "--etcd", leader.url+","+urls), startDaemon(t, "--etcd", others[0].url+","+urls)
	f.daemons, f.client = []*daemon{one, two}, clientOf(one, two)
	testenv.Must(f.client.Configure(t.Context(), table, chosenConfig))
	startMember(t, "a", liveTTL, one, two)
	startMember(t, "b", liveTTL, two, one)
	startMember(t, "c", liveTTL, one, two)
	testenv.Must(f.client.Drain(t.Context(), table, "c", true))
	f.witnesses = []*witness{watch(t, clientOf(one, two)), watch(t, clientOf(two, one))}
	return f
}

// step does some harm. Afterwards a write must reach everyone, with all the
// earlier ones, and no live node may have been seen to leave.
func (f *fleet) step(what string, harm func()) {
	t := f.t
	t.Log(what)
	harm()
	f.settle()
	f.weight++
	eventually(t, "a write succeeds", func() bool {
		_, err := f.client.Reweight(t.Context(), table, "a", f.weight)
		return err == nil
	})
	f.settle()
	for _, w := range f.witnesses {
		for _, change := range w.history() {
			if slices.ContainsFunc(change.Left, func(name string) bool { return len(name) == 1 }) {
				t.Fatalf("%v left at version %d", change.Left, change.Version)
			}
		}
	}
}

func (f *fleet) settle() {
	for _, w := range f.witnesses {
		eventually(f.t, "the watcher has all that was acknowledged", func() bool {
			a, _ := w.Table().Node("a")
			return w.Err() == nil && w.names() == everyone && a.Weight == f.weight && w.Table().Config() == chosenConfig
		})
	}
}

func (f *fleet) victim() *process {
	p := startMember(f.t, "victim", victimTTL, f.daemons...)
	f.witnesses[1].await(f.t, everyone+" victim")
	return p
}

func (f *fleet) expectGone(allowance time.Duration) {
	f.t.Helper()
	took := f.witnesses[1].await(f.t, everyone)
	f.t.Logf("the dead node was gone after %v", took)
	if took > victimTTL+time.Second+allowance {
		f.t.Errorf("that is over %v more than its TTL of %v", time.Second+allowance, victimTTL)
	}
}

func TestMembersWatchersAndDaemonsFail(t *testing.T) {
	slow(t)
	f := startFleet(t)
	f.step("churn through both daemons", f.churn)
	f.step("kill a member", func() {
		f.victim().kill()
		f.expectGone(0)
	})
	f.step("freeze a member", func() {
		p := f.victim()
		p.freeze()
		f.expectGone(0)
		p.thaw()
		f.witnesses[0].await(t, everyone+" victim")
		p.stop()
	})

	admin := freeAddress(t)
	proxy := start(t, "hashloomd", "proxy", "--listen", freeAddress(t), "--admin", admin, "--key", "path", "--server", f.daemons[0].url, "--table", table)
	proxyHas := func(nodes string) {
		eventually(t, "the proxy has "+nodes, func() bool {
			return strings.Contains(fetch(http.MethodGet, "http://"+admin+"/metrics", "").body, "hashloomd_proxy_nodes "+nodes)
		})
	}
	proxyHas("3")
	f.step("freeze a watcher", proxy.freeze)
	f.step("thaw and kill that watcher", func() {
		p := f.victim()
		proxy.thaw()
		proxyHas("4")
		proxy.kill()
		p.stop()
	})

	f.step("kill a daemon", func() {
		f.daemons[0].kill()
		time.Sleep(liveTTL + time.Second)
	})
	f.step("freeze the other daemon", func() {
		f.daemons[0].restart()
		f.daemons[1].freeze()
		time.Sleep(liveTTL + time.Second)
	})
	f.step("thaw it, and restart the first", func() {
		f.daemons[1].thaw()
		f.daemons[0].stop()
		f.daemons[0].restart()
	})
}

// churn checks each table that a watcher saw against etcd's history, through the other daemon.
func (f *fleet) churn() {
	var writers sync.WaitGroup
	for i, d := range f.daemons {
		writers.Go(func() {
			for round := range 30 {
				name := fmt.Sprintf("churn-%d-%d", i, round%3)
				testenv.Must(d.client.Pin(f.t.Context(), table, placement.Node{Name: name, Weight: round + 1}))
				time.Sleep(20 * time.Millisecond)
				testenv.Must(f.daemons[1-i].client.Remove(f.t.Context(), table, name))
			}
		})
	}
	writers.Wait()
	for i, w := range f.witnesses {
		for _, change := range w.history() {
			testenv.Equal(f.t, fmt.Sprint("a mismatch at version ", change.Version), f.daemons[1-i].sawReset(change.Stamp), false)
		}
	}
}

func TestEtcdFails(t *testing.T) {
	slow(t)
	f := startFleet(t)
	f.step("freeze the leader", func() {
		leader, _ := leaderOf(t, f.etcd)
		leader.freeze()
		time.Sleep(liveTTL + 3*time.Second)
		leader.thaw()
	})
	f.step("kill the leader, and a member with it", func() {
		victim := f.victim()
		leader, others := leaderOf(t, f.etcd)
		leader.kill()
		victim.kill()
		leaderOf(t, others)
		f.expectGone(time.Second) // a new leader adds etcd's election timeout to every lease
		leader.start()
	})
	f.step("compact under a daemon that is away", func() {
		f.daemons[0].freeze()
		f.victim().stop()
		leader, _ := leaderOf(t, f.etcd)
		testenv.OK(t, leader.with(func(ctx context.Context, c *clientv3.Client) error {
			_, err := c.Compact(ctx, testenv.Must(c.Put(ctx, "/other", "program")).Header.Revision)
			return err
		}))
		f.daemons[0].thaw()
		f.daemons[0].await()
		testenv.Equal(t, "reset", f.daemons[0].sawReset(f.witnesses[0].history()[0].Stamp), false)
	})
	f.step("restart all of etcd", func() { f.restartEtcd(func(*etcdMember) {}) })
	f.step("wipe it", func() {
		time.Sleep(liveTTL / 2) // members learn the last setting as they renew
		f.restartEtcd(func(m *etcdMember) { testenv.OK(t, os.RemoveAll(m.dir)) })
		for _, w := range f.witnesses {
			eventually(t, "the watcher adopts the new store", func() bool {
				return slices.ContainsFunc(w.history(), func(c cluster.Change) bool { return c.Reset })
			})
		}
	})
}

func (f *fleet) restartEtcd(meanwhile func(*etcdMember)) {
	for _, m := range f.etcd {
		m.kill()
		meanwhile(m)
	}
	eventually(f.t, "a daemon is not ready", func() bool { return !f.daemons[0].ready() })
	for _, m := range f.etcd {
		m.start()
	}
	for _, d := range f.daemons {
		d.await()
	}
}
