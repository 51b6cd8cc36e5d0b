package cluster_test

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashloom/hashloom/cluster"
	"github.com/hashloom/hashloom/internal/testenv"
	"github.com/hashloom/hashloom/placement"
)

// A fleet is the nodes a to d, which answer with their name and the request's body.
type fleet struct {
	t         *testing.T
	table     *placement.Table
	servers   map[string]*httptest.Server
	transport *cluster.Transport
	received  atomic.Int32
}

func newFleet(t *testing.T, config cluster.TransportConfig) *fleet {
	f := &fleet{t: t, servers: map[string]*httptest.Server{}}
	var nodes []placement.Node
	for name := range strings.SplitSeq("abcd", "") {
		nodes = append(nodes, placement.Node{Name: name, Addr: "127.0.0.1:" + testenv.FreePort(t)})
		f.start(nodes[len(nodes)-1])
	}
	f.table = testenv.Must(placement.New(nodes, placement.Config{}))
	config.Table = func() *placement.Table { return f.table }
	config.Key = func(r *http.Request) string { return r.URL.Query().Get("key") }
	f.transport = testenv.Must(cluster.NewTransport(config))
	t.Cleanup(f.transport.CloseIdleConnections)
	return f
}

func (f *fleet) start(node placement.Node) {
	server := &httptest.Server{Listener: testenv.Must(net.Listen("tcp", node.Addr)), Config: new(http.Server)}
	server.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.received.Add(1)
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Node", node.Name)
		switch query := r.URL.Query(); node.Name {
		case query.Get("crash"):
			panic(http.ErrAbortHandler)
		case query.Get("cut"):
			w.Header().Set("Content-Length", "100")
		}
		_ = http.NewResponseController(w).Flush()
		_, _ = io.WriteString(w, node.Name+string(body))
	})
	server.Start()
	f.t.Cleanup(server.Close)
	f.servers[node.Name] = server
}

func (f *fleet) send(method, query, body string) (*http.Response, error) {
	req := testenv.Must(http.NewRequest(method, "http://fleet/?"+query, strings.NewReader(body)))
	req.GetBody = nil // as in a proxy
	return f.transport.RoundTrip(req)
}

// answer returns the response's body, or the error's text.
func (f *fleet) answer(method, query, body string) string {
	resp, err := f.send(method, query, body)
	if err != nil {
		return "error: " + err.Error()
	}
	defer resp.Body.Close() //nolint:errcheck // it is only read
	return string(testenv.Must(io.ReadAll(resp.Body)))
}

// hold keeps n requests in flight, and returns how many each node got.
func (f *fleet) hold(query string, n int) (loads map[string]int, release func()) {
	loads = map[string]int{}
	var bodies []io.Closer
	for range n {
		resp := testenv.Must(f.send(http.MethodGet, query, "")) //nolint:bodyclose // release does
		loads[resp.Header.Get("Node")]++
		bodies = append(bodies, resp.Body)
	}
	return loads, func() {
		for _, body := range bodies {
			testenv.OK(f.t, errors.Join(body.Close(), body.Close()))
		}
	}
}

func TestTransportIsStrictByDefault(t *testing.T) {
	f := newFleet(t, cluster.TransportConfig{})
	for range 2 {
		for key := range 30 {
			testenv.Equal(t, "node", f.answer(http.MethodGet, fmt.Sprint("key=", key), ""), f.table.Locate(fmt.Sprint(key)).Name)
		}
		f.table = testenv.Must(f.table.Without(f.table.Locate("0").Name))
	}
	owner := f.table.Locate("k").Name
	loads, release := f.hold("key=k", 10)
	release()
	testenv.Equal(t, "loads", loads, map[string]int{owner: 10})

	f.servers[owner].Close()
	testenv.Equal(t, "failed", strings.HasPrefix(f.answer(http.MethodGet, "key=k", ""), "error: node "+owner), true)
}

func TestRequestsWithNoKeyGoToTheLeastLoaded(t *testing.T) {
	f := newFleet(t, cluster.TransportConfig{})
	a, _ := f.table.Node("a")
	a.Weight = 2
	f.table = testenv.Must(testenv.Must(f.table.With(a)).With(placement.Node{Name: "d", Drained: true}))
	loads, release := f.hold("", 12)
	release()
	testenv.Equal(t, "loads", loads, map[string]int{"a": 6, "b": 3, "c": 3})
}

func TestBoundedLoadsLastUntilTheBodyIsClosed(t *testing.T) {
	f := newFleet(t, cluster.TransportConfig{BoundedLoads: &placement.BalancerConfig{}, Failover: true})
	owner := f.table.Locate("hot").Name
	for range 2 {
		loads, release := f.hold("key=hot", 16)
		release()
		testenv.Equal(t, "the owner's load", loads[owner], 5)
	}
	f.servers[owner].Close()
	loads, release := f.hold("key=hot", 12)
	release()
	for node, load := range loads {
		testenv.Equal(t, node+" is within the bound of three nodes", load <= 5, true)
	}
}

func TestFailoverRepeatsOnlyWhatIsSafe(t *testing.T) {
	f := newFleet(t, cluster.TransportConfig{Failover: true})
	order := f.table.Replicas(nil, "k", 2)
	owner, next := order[0], order[1].Name
	for _, c := range []struct {
		method, fault, body, want string
		sends                     int32
	}{
		{http.MethodGet, "crash", "", next, 2},
		{http.MethodGet, "cut", "", next, 2},
		{http.MethodGet, "crash", "body", "error", 1},
		{http.MethodPost, "crash", "", "error", 1},
		{http.MethodPut, "crash", "body", "error", 1},
	} {
		f.transport.CloseIdleConnections()
		f.received.Store(0)
		got, _, _ := strings.Cut(f.answer(c.method, "key=k&"+c.fault+"="+owner.Name, c.body), ":")
		testenv.Equal(t, fmt.Sprint(c), fmt.Sprint(got, f.received.Load()), fmt.Sprint(c.want, c.sends))
	}

	// What a node refused it has not received.
	f.servers[owner.Name].Close()
	testenv.Equal(t, "answer", f.answer(http.MethodPost, "key=k", " body"), next+" body")
	f.start(*owner)
	for start := time.Now(); f.answer(http.MethodGet, "key=k", "") != owner.Name; time.Sleep(10 * time.Millisecond) {
		testenv.Equal(t, "the owner is still sidelined", time.Since(start) > time.Minute, false)
	}

	for _, server := range f.servers {
		server.Close()
	}
	testenv.Equal(t, "refused", strings.Contains(f.answer(http.MethodGet, "key=k", ""), "refused"), true)
	f.start(*owner)
	testenv.Equal(t, "with all sidelined, they are still tried", f.answer(http.MethodGet, "key=k", ""), owner.Name)
}
