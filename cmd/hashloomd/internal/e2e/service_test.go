//go:build unix

package e2e

import (
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hashloom/hashloom/cluster"
	"github.com/hashloom/hashloom/cluster/api"
	"github.com/hashloom/hashloom/internal/testenv"
	"github.com/hashloom/hashloom/placement"
)

// table is the one that tests use unless they need several.
const table = "t"

type daemon struct {
	*process
	url, dir string
	client   *cluster.Client
}

// startDaemon starts one with an etcd of its own, unless args name another.
func startDaemon(t *testing.T, args ...string) *daemon {
	t.Helper()
	address := freeAddress(t)
	d := &daemon{url: "http://" + address, dir: t.TempDir()}
	if !slices.Contains(args, "--etcd") {
		args = append(args, "--data-dir", d.dir)
	}
	d.process, d.client = start(t, append([]string{"hashloomd", "serve", "--listen", address}, args...)...), clientOf(d)
	d.await()
	return d
}

func (d *daemon) ready() bool {
	return fetch(http.MethodGet, d.url+"/readyz", "").status == http.StatusOK
}

func (d *daemon) await() { eventually(d.t, "the daemon is ready", d.ready) }

func (d *daemon) restart() {
	d.start()
	d.await()
}

// lists reports whether the daemon's table has exactly these nodes.
func (d *daemon) lists(want string) bool {
	content, err := d.client.Get(d.t.Context(), table)
	return err == nil && namesOf(content.Nodes) == want
}

func namesOf(nodes []placement.Node) string {
	var names []string
	for _, node := range nodes {
		if names = append(names, node.Name); node.Drained {
			names[len(names)-1] += "(drained)"
		}
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

func urlsOf(daemons []*daemon) (urls []string) {
	for _, d := range daemons {
		urls = append(urls, d.url)
	}
	return urls
}

func clientOf(daemons ...*daemon) *cluster.Client {
	return testenv.Must(cluster.NewClient(cluster.Config{Servers: urlsOf(daemons), Logger: slog.New(slog.DiscardHandler)}))
}

// join makes this process a member until the test ends.
func join(t *testing.T, client *cluster.Client, name string, config cluster.JoinConfig) *cluster.Member {
	t.Helper()
	config.Table, config.Node.Name = table, name
	member, err := client.Join(t.Context(), config)
	testenv.OK(t, err)
	t.Cleanup(func() { _ = member.Close() }) // the daemon may be gone
	return member
}

func startMember(t *testing.T, name string, ttl time.Duration, daemons ...*daemon) *process {
	t.Helper()
	p := start(t, "hashloom", "cluster", "join", "--server", strings.Join(urlsOf(daemons), ","), "--table", table, "--name", name, "--ttl", ttl.String())
	eventually(t, name+" has joined", func() bool { return strings.Contains(p.log(), "msg=joined") })
	return p
}

type answer struct {
	status int // 0 if there was none
	body   string
}

var web = &http.Client{Timeout: 10 * time.Second, Transport: &http.Transport{MaxIdleConnsPerHost: 64}}

// fetch takes headers as pairs of name and value.
func fetch(method, url, body string, headers ...string) answer {
	req := testenv.Must(http.NewRequest(method, url, strings.NewReader(body)))
	for pair := range slices.Chunk(headers, 2) {
		if req.Header.Set(pair[0], pair[1]); pair[0] == "Host" {
			req.Host = pair[1]
		}
	}
	resp, err := web.Do(req)
	if err != nil {
		return answer{0, err.Error()}
	}
	defer resp.Body.Close() //nolint:errcheck // it is only read
	data, err := io.ReadAll(resp.Body)
	if err != nil {
		return answer{0, err.Error()}
	}
	return answer{resp.StatusCode, string(data)}
}

func (a answer) expect(t *testing.T, status int, text string) {
	t.Helper()
	if a.status != status || !strings.Contains(a.body, text) {
		t.Fatalf("got %d %.500q, want %d with %q", a.status, a.body, status, text)
	}
}

// sawReset asks a daemon whether the store was reset since a stamp.
func (d *daemon) sawReset(stamp api.Stamp) bool {
	got := fetch(http.MethodGet, fmt.Sprintf("%s/v1/tables/%s?store=%s&version=%d&digest=%s", d.url, table, stamp.Store, stamp.Version, stamp.Digest), "")
	got.expect(d.t, http.StatusOK, "")
	return strings.Contains(got.body, `"reset":true`)
}

// A witness is a watcher that holds the service to its promise.
type witness struct {
	*cluster.View
	catalog *placement.Catalog
	mu      sync.Mutex
	changes []cluster.Change
}

// ownersSeen has, for each store and version, the owners that the first witness saw.
var ownersSeen sync.Map

func watch(t *testing.T, client *cluster.Client) *witness {
	t.Helper()
	w := new(witness)
	watcher, err := client.Watch(t.Context(), cluster.WatchConfig{Tables: []string{table}, OnChange: func(c cluster.Change) {
		w.mu.Lock()
		defer w.mu.Unlock()
		if n := len(w.changes); n > 0 && !c.Reset && (c.Version <= w.changes[n-1].Version || c.Store != w.changes[n-1].Store) {
			t.Errorf("%+v came after %+v with no reset", c.Stamp, w.changes[n-1].Stamp)
		}
		w.changes = append(w.changes, c)
		names := []string{c.Digest.String()}
		for key := range 200 {
			names = append(names, c.To.Locate(fmt.Sprint(key)).Name)
		}
		owners := strings.Join(names, " ")
		if seen, _ := ownersSeen.LoadOrStore(api.Receipt{Store: c.Store, Version: c.Version}, owners); seen != owners && !c.Reset {
			t.Errorf("two clients disagree at version %d", c.Version)
		}
	}})
	testenv.OK(t, err)
	t.Cleanup(watcher.Close)
	w.View, w.catalog = watcher.View(table), watcher.Catalog()
	return w
}

func (w *witness) names() string { return namesOf(slices.Collect(w.Table().Nodes())) }

func (w *witness) await(t *testing.T, names string) time.Duration {
	t.Helper()
	return eventually(t, "the watcher has "+names, func() bool {
		history := w.history()
		return w.names() == names && history[len(history)-1].To == w.Table()
	})
}

func (w *witness) history() []cluster.Change {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.changes)
}
