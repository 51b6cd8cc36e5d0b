//go:build unix

package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/hashloom/hashloom/cmd/hashloomd/internal/cli"
	hashloom "github.com/hashloom/hashloom/internal/cli"
	"github.com/hashloom/hashloom/internal/testenv"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"hashloom":  func() { os.Exit(hashloom.Main()) },
		"hashloomd": func() { os.Exit(cli.Main()) },
		"backend":   func() { panic(http.ListenAndServe(os.Args[1], sayName(os.Args[1]))) },
	})
}

// sayName answers in two writes, between which a node can die.
func sayName(name string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", fmt.Sprint(len(name)))
		_ = http.NewResponseController(w).Flush()
		_, _ = io.WriteString(w, name)
	}
}

// slow marks a test that waits for leases to run out.
func slow(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("it waits for leases to run out")
	}
	t.Parallel()
}

// eventually returns how long it took for done to be true.
func eventually(t *testing.T, what string, done func() bool) time.Duration {
	t.Helper()
	start := time.Now()
	for ; !done(); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > 30*time.Second {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
	return time.Since(start)
}

func freeAddress(t *testing.T) string { return "127.0.0.1:" + testenv.FreePort(t) }

type process struct {
	t       *testing.T
	args    []string
	logFile *os.File
	cmd     *exec.Cmd
}

// start runs a program until the test ends, and shows its log if the test fails.
func start(t *testing.T, args ...string) *process {
	t.Helper()
	p := &process{t: t, args: args, logFile: testenv.Must(os.Create(filepath.Join(t.TempDir(), "log")))}
	p.start()
	t.Cleanup(func() {
		p.kill()
		if log := p.log(); t.Failed() {
			t.Logf("%v wrote:\n%s", args, log[max(0, len(log)-3000):])
		}
		testenv.OK(t, p.logFile.Close())
	})
	return p
}

func (p *process) start() {
	p.cmd = exec.Command(p.args[0], p.args[1:]...)
	p.cmd.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0 halt_on_error=1", "HASHLOOM_TOKEN=", "HASHLOOM_ETCD_PASSWORD=")
	p.cmd.Stdout, p.cmd.Stderr = p.logFile, p.logFile
	testenv.OK(p.t, p.cmd.Start())
}

func (p *process) log() string { return string(testenv.Must(os.ReadFile(p.logFile.Name()))) }

func (p *process) kill() {
	if p.cmd.ProcessState == nil {
		_ = p.cmd.Process.Kill()
		_ = p.cmd.Wait()
	}
}

func (p *process) signal(s syscall.Signal) { testenv.OK(p.t, p.cmd.Process.Signal(s)) }

func (p *process) freeze() { p.signal(syscall.SIGSTOP) }

func (p *process) thaw() { p.signal(syscall.SIGCONT) }

// stop asks the process to end, which it must do cleanly.
func (p *process) stop() {
	p.t.Helper()
	p.signal(syscall.SIGTERM)
	testenv.OK(p.t, p.cmd.Wait())
}

// certificate writes one that is its own authority, for servers and clients on loopback.
func certificate(t *testing.T) (certFile, keyFile string) {
	t.Helper()
	key := testenv.Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: true, BasicConstraintsValid: true,
		KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
	}
	template.Subject.CommonName = "test"
	write := func(kind string, data []byte) string {
		return testenv.File(t, "file.pem", string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: data})))
	}
	return write("CERTIFICATE", testenv.Must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))),
		write("EC PRIVATE KEY", testenv.Must(x509.MarshalECPrivateKey(key)))
}
