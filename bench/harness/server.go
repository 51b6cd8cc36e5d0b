package harness

import (
	"net"
	"os/exec"
	"time"
)

// FreeAddresses returns addresses on loopback that nothing listens on.
func FreeAddresses(n int) []string {
	addresses := make([]string, n)
	for i := range addresses {
		listener := Must(net.Listen("tcp", "127.0.0.1:0"))
		defer func() { Check(listener.Close()) }()
		addresses[i] = listener.Addr().String()
	}
	return addresses
}

// A Server is a process that listens.
type Server struct {
	Address string
	Command *exec.Cmd
}

// Start runs a program, and waits until it listens on the address.
func Start(address string, args ...string) Server {
	s := Server{address, exec.Command(args[0], args[1:]...)}
	Check(s.Command.Start())
	for began := time.Now(); ; time.Sleep(5 * time.Millisecond) {
		conn, err := net.Dial("tcp", address)
		if err == nil {
			Check(conn.Close())
			return s
		}
		if time.Since(began) > 10*time.Second {
			s.Kill()
			panic(s.Command.String() + " does not listen")
		}
	}
}

// URL returns the address as that of a web server.
func (s Server) URL() string { return "http://" + s.Address }

// Kill ends the process.
func (s Server) Kill() {
	_ = s.Command.Process.Kill() // it may be dead already
	_ = s.Command.Wait()
}

// Program finds one that may be in /usr/sbin, as Debian's servers are.
func Program(name string) string {
	if path, err := exec.LookPath(name); err == nil {
		return path
	}
	return Must(exec.LookPath("/usr/sbin/" + name))
}
