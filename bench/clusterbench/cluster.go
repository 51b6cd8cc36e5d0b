// Package clusterbench measures hashloomd and its proxy. It needs Linux with two
// cores, and wrk, nginx and haproxy.
package clusterbench

import (
	"net"
	"os/exec"
	"sync"
	"time"

	"github.com/hashloom/hashloom/bench/harness"
)

type bench struct {
	*harness.Suite
	hashloomd func() string
}

// Cluster runs the rows for the service and the proxy.
func Cluster(s *harness.Suite) {
	b := bench{Suite: s}
	b.hashloomd = sync.OnceValue(func() string { return b.Build("../cmd/hashloomd") })
	b.oneJoin()
	b.allJoin()
	b.throughput()
	b.hotKeys()
	b.killedBackend()
}

func freeAddresses(n int) []string {
	addresses := make([]string, n)
	for i := range addresses {
		listener := harness.Must(net.Listen("tcp", "127.0.0.1:0"))
		defer func() { harness.Check(listener.Close()) }()
		addresses[i] = listener.Addr().String()
	}
	return addresses
}

// A server is a process that listens.
type server struct {
	address string
	command *exec.Cmd
}

func start(address string, args ...string) server {
	s := server{address, exec.Command(args[0], args[1:]...)}
	harness.Check(s.command.Start())
	for began := time.Now(); ; time.Sleep(5 * time.Millisecond) {
		conn, err := net.Dial("tcp", address)
		if err == nil {
			harness.Check(conn.Close())
			return s
		}
		if time.Since(began) > 10*time.Second {
			s.kill()
			panic(s.command.String() + " does not listen")
		}
	}
}

func (s server) url() string { return "http://" + s.address }

func (s server) kill() {
	_ = s.command.Process.Kill() // it may be dead already
	_ = s.command.Wait()
}

// program finds one that may be in /usr/sbin, as Debian's servers are.
func program(name string) string {
	if path, err := exec.LookPath(name); err == nil {
		return path
	}
	return harness.Must(exec.LookPath("/usr/sbin/" + name))
}
