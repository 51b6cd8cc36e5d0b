//go:build unix

package e2e

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/coder/websocket"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/hashloom/hashloom/cluster"
	"github.com/hashloom/hashloom/internal/testenv"
	"github.com/hashloom/hashloom/placement"
)

func awaitListener(t *testing.T, address string) {
	t.Helper()
	eventually(t, address+" listens", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
}

func startProxy(t *testing.T, args ...string) (*process, string) {
	t.Helper()
	address := freeAddress(t)
	p := start(t, append([]string{"hashloomd", "proxy", "--listen", address, "--key", "header:x-user"}, args...)...)
	awaitListener(t, address)
	return p, "http://" + address
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func servedBy(url string, key int) string {
	return fetch(http.MethodGet, url, "", "X-User", fmt.Sprint(key)).body
}

func TestProxyFollowsTheService(t *testing.T) {
	t.Parallel()
	d := startDaemon(t)
	_, url := startProxy(t, "--server", d.url, "--table", table)
	fetch(http.MethodGet, url, "").expect(t, http.StatusServiceUnavailable, "no nodes yet")
	for _, name := range []string{"a", "b", "c"} {
		join(t, d.client, name, cluster.JoinConfig{Node: placement.Node{Addr: serve(t, sayName(name))}})
	}
	w := watch(t, d.client)
	agrees := func() bool {
		for key := range 50 {
			if servedBy(url, key) != w.Locate(fmt.Sprint(key)).Name {
				return false
			}
		}
		return true
	}
	eventually(t, "the proxy routes as the table says", agrees)
	d.kill()
	testenv.Equal(t, "it does so with the service down", agrees(), true)
}

func TestProxyReloadsItsFile(t *testing.T) {
	t.Parallel()
	nodes := testenv.File(t, "nodes.txt", "a addr="+serve(t, sayName("a")))
	p, url := startProxy(t, "--nodes", nodes)
	testenv.OK(t, os.WriteFile(nodes, []byte("b heavy"), 0o600))
	eventually(t, "the fault is logged", func() bool { return strings.Contains(p.log(), "nodes.txt:1") })
	testenv.Equal(t, "node", servedBy(url, 1), "a")
	testenv.OK(t, os.WriteFile(nodes, []byte("b addr=http://"+serve(t, sayName("b"))), 0o600))
	eventually(t, "it routes to b", func() bool { return servedBy(url, 1) == "b" })
}

func TestKillingABackendFailsNoGET(t *testing.T) {
	t.Parallel()
	var addresses []string
	var backend *process
	for range 4 {
		address := freeAddress(t)
		addresses, backend = append(addresses, address), start(t, "backend", address)
		awaitListener(t, address)
	}
	nodes := testenv.File(t, "nodes", strings.Join(addresses, "\n"))
	_, strict := startProxy(t, "--nodes", nodes)
	_, bounded := startProxy(t, "--nodes", nodes, "--load-factor", "1.25")

	ctx, stop := context.WithCancel(t.Context())
	var clients sync.WaitGroup
	defer clients.Wait()
	defer stop()
	var served, byVictim atomic.Int64
	for client := range 16 {
		clients.Go(func() {
			for ctx.Err() == nil {
				got := fetch(http.MethodGet, []string{strict, bounded}[client%2], "", "X-User", fmt.Sprint(served.Add(1)))
				if got.status != http.StatusOK {
					t.Errorf("a GET failed: %+v", got)
				} else if got.body == addresses[3] {
					byVictim.Add(1)
				}
			}
		})
	}
	more := func(counter *atomic.Int64) {
		goal := counter.Load() + 300
		eventually(t, "more requests are served", func() bool { return counter.Load() > goal })
	}
	for range 2 {
		more(&byVictim)
		backend.kill()
		more(&served)
		backend.start()
	}
}

func TestProxyStreamsAndFinishesWhenStopped(t *testing.T) {
	t.Parallel()
	p, url := startProxy(t, "--nodes", testenv.File(t, "nodes", serve(t, func(w http.ResponseWriter, r *http.Request) {
		control := http.NewResponseController(w)
		_ = control.EnableFullDuplex()
		for lines := bufio.NewScanner(r.Body); lines.Scan(); _ = control.Flush() {
			_, _ = fmt.Fprintln(w, lines.Text(), r.Host, r.RequestURI, r.Header.Get("X-Forwarded-For"))
		}
	})))
	body, send := io.Pipe()
	go func() { _, _ = io.WriteString(send, "one\n") }()
	resp, err := web.Post(url+"/a%2Fb?c=d;e", "text/plain", body)
	testenv.OK(t, err)
	defer resp.Body.Close() //nolint:errcheck // it is only read
	lines, host := bufio.NewReader(resp.Body), strings.TrimPrefix(url, "http://")
	testenv.Equal(t, "echo", testenv.Must(lines.ReadString('\n')), "one "+host+" /a%2Fb?c=d;e 127.0.0.1\n")

	p.signal(syscall.SIGTERM)
	eventually(t, "it takes no new requests", func() bool { return fetch(http.MethodGet, url, "").status == 0 })
	testenv.Must(io.WriteString(send, "two\n"))
	testenv.OK(t, send.Close())
	testenv.Equal(t, "the rest", string(testenv.Must(io.ReadAll(lines)))[:3], "two")
	testenv.OK(t, p.cmd.Wait())
}

func TestProxyPassesWebSockets(t *testing.T) {
	t.Parallel()
	_, url := startProxy(t, "--load-factor", "1.25", "--nodes", testenv.File(t, "nodes", serve(t, func(w http.ResponseWriter, r *http.Request) {
		conn := testenv.Must(websocket.Accept(w, r, nil))
		stream := websocket.NetConn(r.Context(), conn, websocket.MessageText)
		_, _ = io.Copy(stream, stream)
	})))
	conn, _, err := websocket.Dial(t.Context(), url, nil) //nolint:bodyclose // the connection owns it
	testenv.OK(t, err)
	for _, message := range []string{"one", "two"} {
		testenv.OK(t, conn.Write(t.Context(), websocket.MessageText, []byte(message)))
		_, echo, err := conn.Read(t.Context())
		testenv.OK(t, err)
		testenv.Equal(t, "echo", string(echo), message)
	}
	testenv.OK(t, conn.Close(websocket.StatusNormalClosure, ""))
}

func TestProxyPassesGRPC(t *testing.T) {
	t.Parallel()
	checks := health.NewServer()
	list := []string{"dead addr=" + freeAddress(t)}
	for _, name := range []string{"a", "b"} {
		server := grpc.NewServer(grpc.UnaryInterceptor(func(ctx context.Context, req any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
			testenv.OK(t, grpc.SetTrailer(ctx, metadata.Pairs("node", name)))
			return next(ctx, req)
		}))
		grpc_health_v1.RegisterHealthServer(server, checks)
		listener := testenv.Must(net.Listen("tcp", "127.0.0.1:0"))
		go func() { _ = server.Serve(listener) }()
		t.Cleanup(server.Stop)
		list = append(list, name+" addr="+listener.Addr().String())
	}
	_, url := startProxy(t, "--nodes", testenv.File(t, "nodes", strings.Join(list, "\n")))
	conn := testenv.Must(grpc.NewClient("passthrough:///"+strings.TrimPrefix(url, "http://"), grpc.WithTransportCredentials(insecure.NewCredentials())))
	defer conn.Close() //nolint:errcheck // nothing is pending
	client := grpc_health_v1.NewHealthClient(conn)

	alive := testenv.Must(placement.New([]placement.Node{{Name: "a"}, {Name: "b"}}, placement.Config{}))
	for key := range strings.SplitSeq("0123456789abcdef", "") {
		var trailer metadata.MD
		_, err := client.Check(metadata.AppendToOutgoingContext(t.Context(), "x-user", key), &grpc_health_v1.HealthCheckRequest{}, grpc.Trailer(&trailer))
		testenv.OK(t, err)
		testenv.Equal(t, "the trailer of key "+key, trailer.Get("node"), []string{alive.Locate(key).Name})
	}
	_, err := client.Check(t.Context(), &grpc_health_v1.HealthCheckRequest{Service: "unknown"})
	testenv.Equal(t, "the code in a response that is all trailers", status.Code(err), codes.NotFound)

	stream := testenv.Must(client.Watch(t.Context(), &grpc_health_v1.HealthCheckRequest{}))
	testenv.Equal(t, "first message", testenv.Must(stream.Recv()).Status, grpc_health_v1.HealthCheckResponse_SERVING)
	checks.Shutdown()
	testenv.Equal(t, "second message", testenv.Must(stream.Recv()).Status, grpc_health_v1.HealthCheckResponse_NOT_SERVING)
}
