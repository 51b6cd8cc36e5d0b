package testenv

import (
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"
)

var handedOut sync.Map

// FreePort returns a loopback port that nothing listens on, and that this process has
// not been given before. It is below those that the system hands out, so no outgoing
// connection can take it while a server starts or restarts.
func FreePort(tb testing.TB) string {
	tb.Helper()
	var err error
	for range 1000 {
		port := strconv.Itoa(10_000 + rand.IntN(22_000))
		if _, taken := handedOut.LoadOrStore(port, true); taken {
			continue
		}
		var listener net.Listener
		if listener, err = net.Listen("tcp", "127.0.0.1:"+port); err == nil {
			OK(tb, listener.Close())
			return port
		}
	}
	tb.Fatalf("found no free port: %v", err)
	return ""
}

// Serve starts an outside [Program] in a temporary folder, waits until it accepts
// connections on a loopback port, and kills it when the test ends. It returns the
// address.
func Serve(tb testing.TB, port, program string, args ...string) string {
	tb.Helper()
	cmd := exec.Command(Program(tb, program), args...)
	cmd.Dir = tb.TempDir()
	log := Must(os.Create(filepath.Join(cmd.Dir, "log")))
	cmd.Stdout, cmd.Stderr = log, log
	OK(tb, cmd.Start())
	tb.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		_ = log.Close()
	})
	addr := "127.0.0.1:" + port
	for start := time.Now(); time.Since(start) < 30*time.Second; time.Sleep(5 * time.Millisecond) {
		if conn, err := net.Dial("tcp", addr); err == nil {
			OK(tb, conn.Close())
			return addr
		}
	}
	tb.Fatalf("%s does not listen on %s; it wrote:\n%s", program, addr, Must(os.ReadFile(log.Name())))
	return ""
}

// Redis starts a redis-server that stores nothing on disk, and returns its address.
func Redis(tb testing.TB, args ...string) string {
	tb.Helper()
	port := FreePort(tb)
	return Serve(tb, port, "redis-server", append([]string{"--bind", "127.0.0.1", "--port", port, "--save", ""}, args...)...)
}
