//go:build unix

package e2e

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashloom/hashloom/cluster"
	"github.com/hashloom/hashloom/cluster/api"
	"github.com/hashloom/hashloom/internal/testenv"
	"github.com/hashloom/hashloom/placement"
)

var brief = cluster.JoinConfig{TTL: 2 * time.Second}

func TestLookupsGoOnWhileScaling(t *testing.T) {
	d := startDaemon(t)
	for _, name := range []string{"a", "b", "c"} {
		join(t, d.client, name, cluster.JoinConfig{})
	}
	w := watch(t, d.client)
	testenv.NoAllocs(t, "a lookup", func() { w.Locate("key") })

	ctx, stop := context.WithCancel(t.Context())
	var lookups sync.WaitGroup
	lookups.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(100 * time.Microsecond) {
			if w.LocateBytes([]byte("key")).Name == "" {
				t.Error("a lookup failed")
			}
		}
	})
	var extra []*cluster.Member
	for i := range 7 {
		extra = append(extra, join(t, d.client, fmt.Sprint(i), cluster.JoinConfig{}))
	}
	w.await(t, "0 1 2 3 4 5 6 a b c")
	for _, member := range extra {
		testenv.OK(t, member.Close())
	}
	// Leaving is no expiry, so routers do not sit it out.
	eventually(t, "they have left", func() bool {
		testenv.OK(t, w.Err())
		return w.names() == "a b c"
	})
	stop()
	lookups.Wait()
}

func TestChangeTellsGainsAndLosses(t *testing.T) {
	t.Parallel()
	d := startDaemon(t)
	a := join(t, d.client, "a", cluster.JoinConfig{})
	w := watch(t, d.client)
	join(t, d.client, "b", cluster.JoinConfig{})
	w.await(t, "a b")
	change := w.history()[1]
	testenv.Equal(t, "joined", change.Joined, []string{"b"})
	for key := range strings.SplitSeq("0123456789", "") {
		moved := w.Locate(key).Name == "b"
		testenv.Equal(t, "gains and losses", []bool{change.Gained("b", key), change.Lost("a", key), change.Gained("a", key)}, []bool{moved, moved, false})
	}
	testenv.Equal(t, "receiver", testenv.Must(change.Plan(t.Context())).Transfers[0].To, "b")
	inCatalog, _ := w.catalog.Table(table)
	testenv.Equal(t, "the catalog is current", inCatalog == w.Table(), true)

	testenv.OK(t, a.Update(t.Context(), placement.Node{Name: "a", Drained: true}))
	w.await(t, "a(drained) b")
	testenv.Must(d.client.Drain(t.Context(), table, "b", true))
	eventually(t, "the empty table is refused", func() bool { return errors.Is(w.Err(), placement.ErrNoNodes) })
	testenv.Equal(t, "owner", w.Locate("key").Name, "b")
}

func TestOneHolderOfAName(t *testing.T) {
	slow(t)
	d := startDaemon(t)
	var granted atomic.Int32
	var claims sync.WaitGroup
	for range 20 {
		claims.Go(func() {
			if fetch(http.MethodPost, d.url+"/v1/tables/race/members", `{"node": {"name": "a"}}`).status == http.StatusOK {
				granted.Add(1)
			}
		})
	}
	claims.Wait()
	testenv.Equal(t, "grants", granted.Load(), 1)

	first := startMember(t, "a", time.Second, d)
	_, err := d.client.Join(t.Context(), cluster.JoinConfig{Table: table, Node: placement.Node{Name: "a"}})
	testenv.ErrorHas(t, err, `"a" is taken`)

	// One that lost its name while frozen neither gets it back nor evicts the new holder.
	first.freeze()
	second := join(t, d.client, "a", brief)
	first.thaw()
	time.Sleep(500 * time.Millisecond)
	first.stop()
	testenv.Equal(t, "listed", d.lists("a"), true)
	testenv.OK(t, second.Err())
}

func TestRestartWithGraceMovesNothing(t *testing.T) {
	slow(t)
	d := startDaemon(t)
	join(t, d.client, "a", brief)
	withGrace := cluster.JoinConfig{TTL: time.Second, Grace: 2 * time.Second}
	b := join(t, d.client, "b", withGrace)
	testenv.Must(d.client.Reweight(t.Context(), table, "b", 3))
	w := watch(t, d.client)

	testenv.OK(t, b.Close())
	testenv.Equal(t, "state", testenv.Must(d.client.Status(t.Context(), table)).Nodes[1].State, api.InGrace)
	b = join(t, d.client, "b", withGrace)
	time.Sleep(withGrace.TTL + withGrace.Grace + time.Second)
	testenv.Equal(t, "tables", len(w.history()), 1)

	testenv.OK(t, b.Close())
	w.await(t, "a")
}

func TestUnhealthyMemberGoesAndReturnsStillDrained(t *testing.T) {
	slow(t)
	d := startDaemon(t)
	var sick atomic.Bool
	config := brief
	config.Health = func(context.Context) error {
		if sick.Load() {
			return errors.New("disk full")
		}
		return nil
	}
	member := join(t, d.client, "a", config)
	sick.Store(true)
	testenv.Must(d.client.Drain(t.Context(), table, "a", true))
	eventually(t, "it is gone", func() bool { return d.lists("") })
	testenv.ErrorHas(t, member.Err(), "disk full")
	sick.Store(false)
	eventually(t, "it is back", func() bool { return d.lists("a(drained)") })

	testenv.OK(t, member.Close())
	join(t, d.client, "a", brief)
	testenv.Equal(t, "a leave ends the drain", d.lists("a"), true)
}

func TestEmbeddedStoreOutlivesItsDaemon(t *testing.T) {
	slow(t)
	d := startDaemon(t)
	testenv.Must(d.client.Configure(t.Context(), table, chosenConfig))
	for _, name := range []string{"a", "b", "c"} {
		join(t, d.client, name, brief)
	}
	w := watch(t, d.client)
	_, first := w.Current()

	d.stop()
	eventually(t, "the age shows", func() bool { return w.Age() > brief.TTL+time.Second && w.Err() != nil })
	d.restart()
	d.kill()
	d.restart()
	time.Sleep(brief.TTL + time.Second)
	testenv.Equal(t, "stamp", testenv.Must(d.client.Get(t.Context(), table)).Stamp, first)
	testenv.Equal(t, "the age is low again", w.Age() < brief.TTL && w.Err() == nil, true)

	// A stall runs every lease out.
	d.freeze()
	time.Sleep(brief.TTL + 1500*time.Millisecond)
	testenv.ErrorHas(t, w.Err(), "")
	d.thaw()
	eventually(t, "all is well again", func() bool { return d.lists("a b c") && w.Err() == nil })
	testenv.Equal(t, "tables", len(w.history()), 1)
}

func TestRestoredBackupIsAReset(t *testing.T) {
	slow(t)
	d := startDaemon(t)
	pin := func(names ...string) {
		for _, name := range names {
			testenv.Must(d.client.Pin(t.Context(), table, placement.Node{Name: name}))
		}
	}
	pin("old")
	d.stop()
	backup := t.TempDir()
	testenv.OK(t, os.CopyFS(backup, os.DirFS(d.dir)))
	d.restart()
	pin("lost")
	join(t, d.client, "member", brief)
	w := watch(t, d.client)
	_, before := w.Current()

	d.kill()
	testenv.OK(t, errors.Join(os.RemoveAll(d.dir), os.Rename(backup, d.dir)))
	d.restart()
	testenv.Equal(t, "reset, by the lower revision", d.sawReset(before), true)
	pin("x", "y")
	testenv.Equal(t, "reset, by the other digest", d.sawReset(before), true)
	eventually(t, "the watcher waits", func() bool { return strings.Contains(fmt.Sprint(w.Err()), "wiped or restored") })
	testenv.Equal(t, "nodes meanwhile", w.names(), "lost member old")
	w.await(t, "member old x y")
	testenv.Equal(t, "the change is a reset", w.history()[1].Reset, true)
}

func TestThousandMembersExpireUnaided(t *testing.T) {
	slow(t)
	d := startDaemon(t)
	testenv.Must(d.client.Pin(t.Context(), table, placement.Node{Name: "pinned"}))
	w := watch(t, d.client)
	inParallel(1000, func(i int) {
		fetch(http.MethodPost, d.url+"/v1/tables/t/members", fmt.Sprintf(`{"node": {"name": "n%d"}, "ttl": 2}`, i))
	})
	eventually(t, "they have expired", func() bool { return strings.Count(d.log(), "msg=expired") == 1000 })
	w.await(t, "pinned")
	if n := len(w.history()); n > 200 {
		t.Errorf("2,000 changes came as %d tables", n)
	}
}

func inParallel(n int, do func(i int)) {
	const workers = 50
	var group sync.WaitGroup
	for first := range workers {
		group.Go(func() {
			for i := first; i < n; i += workers {
				do(i)
			}
		})
	}
	group.Wait()
}
