//go:build unix

package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers/legacy"

	"github.com/hashloom/hashloom/cluster"
	"github.com/hashloom/hashloom/cluster/api"
	"github.com/hashloom/hashloom/internal/testenv"
	"github.com/hashloom/hashloom/placement"
)

// Each call is also checked against the daemon's own description of its API.
func TestAPI(t *testing.T) {
	t.Parallel()
	d := startDaemon(t)
	spec := testenv.Must(openapi3.NewLoader().LoadFromData([]byte(fetch(http.MethodGet, d.url+"/openapi.yaml", "").body)))
	router := testenv.Must(legacy.NewRouter(spec))
	called := map[string]bool{"watch": true, "ready": true, "metrics": true} // by other tests

	for _, c := range []struct {
		call, body string
		status     int
		want       string
	}{
		{"GET /t", "", 404, `no table \"t\"`},
		{"PUT /.t", "{}", 400, "cannot name a table"},
		{"PUT /t", `{"algorithm": "jump"}`, 400, "depends on the order"},
		{"PUT /t", `{"algorithm": "rng"}`, 400, "unknown algorithm"},
		{"PUT /t", `{"vnode": 3}`, 400, "unknown field"},
		{"PUT /t", `{} {}`, 400, "more after"},
		{"PUT /t", `{"algorithm":`, 400, "unexpected EOF"},
		{"PUT /t", `{"algorithm": "` + strings.Repeat("x", api.MaxBodyBytes), 413, "limit"},
		{"POST /t/members", `{"node": {"name": "a", "addr": "h:1"}, "lease": "L", "ttl": 60}`, 200, `"ttl":60,"config":{"algorithm":"slots","slot_bits":18}`},
		{"POST /t/members", `{"node": {"name": "a", "addr": "h:2"}, "lease": "L", "ttl": 60}`, 200, `"lease":"L"`},
		{"POST /t/members", `{"node": {"name": "a"}}`, 409, `"holder_ttl":60`},
		{"POST /t/members", `{"node": {"name": ".."}}`, 400, "cannot name a node"},
		{"POST /t/members", `{}`, 400, "name is empty"},
		{"POST /t/members", `{"node": {"name": "b"}, "ttl": 9999}`, 400, "ttl"},
		{"POST /t/members", `{"node": {"name": "b", "zone": "` + strings.Repeat("z", 5000) + `"}}`, 400, "limit is 4096"},
		{"POST /t/members/a/renew", `{"lease": "L"}`, 200, `"ttl":60`},
		{"POST /t/members/a/renew", `{"lease": "M"}`, 404, "has ended"},
		{"PUT /t/members/a", "{}", 409, "another process"},
		{"PUT /t/members/b", `{"name": "c"}`, 400, "the path names"},
		{"PUT /t/members/b", `{"weight": 2, "labels": {"disk": "ssd"}}`, 200, `"version"`},
		{"POST /t/members/b/renew", `{"lease": ""}`, 404, "has ended"},
		{"POST /t/members", `{"node": {"name": "b"}}`, 409, "pinned"},
		{"PUT /t", `{"algorithm": "ring"}`, 200, `"version"`},
		{"POST /t/members", `{"node": {"name": "a", "addr": "h:2"}, "lease": "L", "ttl": 60, "config": {"algorithm": "maglev"}}`, 200, `"ring"`},
		{"PATCH /t/members/a", `{"weight": 1000000}`, 400, "points"},
		{"PATCH /t/members/a", `{"weight": -1}`, 400, "weight"},
		{"PATCH /t/members/a", `{}`, 400, "give"},
		{"PATCH /t/members/z", `{"weight": 2}`, 404, "no node"},
		{"PATCH /t/members/a", `{"weight": 0}`, 200, ""},
		{"GET /t/members", "", 200, `"drained":true,"state":"leased","ttl":60,"share":0}`},
		{"GET /t/locate?key=k&key=l", "", 200, `{"key":"l","nodes":[{"name":"b"`},
		{"GET /t/locate", "", 400, "give 1 to 1000 keys"},
		{"POST /t/preview", `{"remove": ["b"]}`, 400, "drained"},
		{"POST /t/preview", `{"remove": ["b"], "set": [{"name": "c"}]}`, 200, `"transfers":[{"from":"b","to":"c","share":1}]`},
		{"PATCH /t/members/a", `{"drained": false}`, 200, ""},
		{"GET /t", "", 200, `"nodes":[{"name":"a","weight":1,"addr":"h:2"},{"name":"b","weight":2,"labels":{"disk":"ssd"}}]`},
		{"GET /t?version=1000", "", 200, `"reset":true`},
		{"GET /t?store=other", "", 200, `"reset":true`},
		{"GET /t?digest=x", "", 400, "hexadecimal"},
		{"GET ", "", 200, `[{"name":"t","algorithm":"ring","nodes":2}]`},
		{"DELETE /t", "", 409, "still has nodes"},
		{"DELETE /t/members/a?lease=", "", 404, "has ended"},
		{"DELETE /t/members/a?lease=L", "", 200, ""},
		{"DELETE /t/members/b", "", 200, ""},
		{"GET /t/locate?key=k", "", 409, "no nodes"},
		{"DELETE /t", "", 200, ""},
		{"GET ", "", 200, `"tables":[]`},
		// A config that a member brings outranks the defaults of a first join.
		{"PUT /u/members/a", "{}", 200, ""},
		{"POST /u/members", `{"node": {"name": "b"}, "config": {"algorithm": "maglev"}}`, 200, `"maglev"`},
	} {
		method, path, _ := strings.Cut(c.call, " ")
		got := fetch(method, d.url+"/v1/tables"+path, c.body)
		if got.status != c.status || !strings.Contains(got.body, c.want) {
			t.Fatalf("%s %.100s: got %d %s, want %d with %s", c.call, c.body, got.status, got.body, c.status, c.want)
		}
		req := testenv.Must(http.NewRequest(method, "/v1/tables"+path, strings.NewReader(c.body)))
		req.Header.Set("Content-Type", "application/json")
		route, params, err := router.FindRoute(req)
		testenv.OK(t, err)
		input := &openapi3filter.RequestValidationInput{
			Request: req, Route: route, PathParams: params, Options: &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc},
		}
		if c.status == http.StatusOK {
			testenv.OK(t, openapi3filter.ValidateRequest(t.Context(), input))
		}
		testenv.OK(t, openapi3filter.ValidateResponse(t.Context(), &openapi3filter.ResponseValidationInput{
			RequestValidationInput: input, Status: got.status, Header: req.Header, Body: io.NopCloser(strings.NewReader(got.body)),
		}))
		called[route.Operation.OperationID] = true
	}
	for _, path := range spec.Paths.Map() {
		for _, operation := range path.Operations() {
			testenv.Equal(t, operation.OperationID+" was called", called[operation.OperationID], true)
		}
	}
	fetch(http.MethodGet, d.url+"/metrics", "").expect(t, http.StatusOK, `hashloomd_table_nodes{table="u"} 2`)
}

func TestOddNamesSurviveThePath(t *testing.T) {
	t.Parallel()
	d := startDaemon(t)
	for _, name := range []string{"a/renew", "../x", "a//b/", "50% ?#&", "ü", "/x"} {
		member := join(t, d.client, name, cluster.JoinConfig{})
		testenv.Must(d.client.Drain(t.Context(), table, name, true))
		testenv.Equal(t, name, d.lists(name+"(drained)"), true)
		testenv.OK(t, member.Close())
	}
	testenv.Equal(t, "all have left", d.lists(""), true)
}

func TestLoopbackKeepsWebPagesOut(t *testing.T) {
	t.Parallel()
	d := startDaemon(t)
	fetch(http.MethodPut, d.url+"/v1/tables/t", "", "Host", "other.example").expect(t, http.StatusForbidden, "loopback")
	fetch(http.MethodPut, d.url+"/v1/tables/t", "", "Origin", "http://other.example").expect(t, http.StatusForbidden, "origin")
	fetch(http.MethodPut, d.url+"/v1/tables/t", "", "Origin", "null").expect(t, http.StatusForbidden, "origin")
	fetch(http.MethodGet, d.url+"/v1/tables", "", "Origin", d.url).expect(t, http.StatusOK, `"tables":[]`)
	fetch(http.MethodGet, d.url+"/v1/tables", "", "Host", "localhost:1").expect(t, http.StatusOK, "")
}

func TestToken(t *testing.T) {
	t.Parallel()
	d := startDaemon(t, "--token-file", testenv.File(t, "token", "\ufeffsesame\r\n")) // it was ready without one
	for _, path := range []string{"/", "/metrics", "/v1/tables", "/v1/tables/t/watch"} {
		fetch(http.MethodGet, d.url+path, "", "Authorization", "Bearer wrong").expect(t, http.StatusUnauthorized, "token")
	}
	fetch(http.MethodPut, d.url+"/v1/tables/t", "", "Authorization", "Bearer sesame").expect(t, http.StatusOK, "")
	withPassword := strings.Replace(d.url, "://", "://anyone:sesame@", 1)
	fetch(http.MethodGet, withPassword, "").expect(t, http.StatusOK, "Tables")
	fetch(http.MethodDelete, withPassword+"/v1/tables/t", "").expect(t, http.StatusUnauthorized, "")

	_, err := d.client.Watch(t.Context(), cluster.WatchConfig{Tables: []string{table}})
	testenv.ErrorHas(t, err, "token")
}

func TestEmbeddedEtcdOpensNoSocket(t *testing.T) {
	t.Parallel()
	d := startDaemon(t)
	process := fmt.Sprintf("/proc/%d", d.cmd.Process.Pid)
	files, err := os.ReadDir(process + "/fd")
	if err != nil {
		t.Skip("this test needs /proc")
	}
	own := map[string]bool{}
	for _, file := range files {
		target, _ := os.Readlink(process + "/fd/" + file.Name())
		own[target] = true
	}
	listeners := 0
	for _, family := range []string{"tcp", "tcp6"} {
		sockets, _ := os.ReadFile(process + "/net/" + family)
		for line := range strings.Lines(string(sockets)) {
			if fields := strings.Fields(line); fields[3] == "0A" && own["socket:["+fields[9]+"]"] {
				listeners++
			}
		}
	}
	testenv.Equal(t, "listeners", listeners, 1)
}

// openWatch returns a stream that nothing reads until the caller does.
func openWatch(t *testing.T, d *daemon) *bufio.Reader {
	t.Helper()
	conn := testenv.Must(net.Dial("tcp", strings.TrimPrefix(d.url, "http://")))
	t.Cleanup(func() { _ = conn.Close() })
	testenv.Must(io.WriteString(conn, "GET /v1/tables/t/watch HTTP/1.0\r\nHost: localhost\r\n\r\n"))
	return bufio.NewReader(conn)
}

func TestWatcherThatStopsReadingIsDropped(t *testing.T) {
	slow(t)
	d := startDaemon(t)
	// The snapshot is more than the sockets can hold.
	inParallel(2500, func(i int) {
		testenv.Must(d.client.Pin(t.Context(), table, placement.Node{Name: fmt.Sprint(i), Addr: strings.Repeat("x", 4000)}))
	})
	openWatch(t, d)
	reader := openWatch(t, d)
	next := func(event string) string {
		for testenv.Must(reader.ReadString('\n')) != "event: "+event+"\n" {
			continue
		}
		return testenv.Must(reader.ReadString('\n'))
	}
	next(api.EventSnapshot)
	for i := range 40 {
		testenv.Must(d.client.Pin(t.Context(), table, placement.Node{Name: "new", Weight: i + 1}))
		if delta := next(api.EventDelta); len(delta) > 200 {
			t.Fatalf("one join is a delta of %d bytes", len(delta))
		}
	}
	eventually(t, "it is dropped", func() bool {
		time.Sleep(50 * time.Millisecond)
		return strings.Contains(fetch(http.MethodGet, d.url+"/metrics", "").body, "hashloomd_watchers_dropped_total 1")
	})
	d.stop()
}
