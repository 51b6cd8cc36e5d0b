//go:build commands && linux

package manual

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hashloom/hashloom/internal/testenv"
)

// The manual's servers listen on these ports, below those that the system hands out.
const firstPort, lastPort = 7470, 7479

// A sandbox keeps the manual's commands away from the user's settings, programs
// and module cache.
type sandbox struct {
	repository string // the working tree as one commit, with no tag and no remote
	env        []string
}

func newSandbox(t *testing.T) *sandbox {
	home := t.TempDir()
	s := &sandbox{repository: filepath.Join(home, "repository"), env: os.Environ()}
	goEnv := func(name string) string { return strings.TrimSpace(s.shell(t, root, "go env "+name)) }
	testenv.OK(t, os.WriteFile(filepath.Join(home, ".curlrc"), []byte("fail\nnoproxy = *\n"), 0o600))
	s.env = append(s.env,
		"PATH="+filepath.Join(home, "bin")+":"+os.Getenv("PATH"),
		"GOBIN="+filepath.Join(home, "bin"),
		"GOENV="+goEnv("GOENV"),
		"GOMODCACHE="+filepath.Join(home, "modules"),
		"GOPROXY=file://"+goEnv("GOMODCACHE")+"/cache/download,"+goEnv("GOPROXY"),
		"GOSUMDB=off",
		// With these, all folders and the release share their compiled packages.
		"GOFLAGS=-trimpath -modcacherw -buildvcs=auto", "CGO_ENABLED=0",
		"GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_ALLOW_PROTOCOL=file",
		"CURL_HOME="+home,
		"SPARK_LOCAL_IP=127.0.0.1",
	)
	for name := range strings.SplitSeq(s.shell(t, root, "git ls-files -co --exclude-standard"), "\n") {
		if info, err := os.Stat(filepath.Join(root, name)); err == nil && info.Mode().IsRegular() {
			copyFile(t, filepath.Join(root, name), filepath.Join(s.repository, name), info.Mode())
		}
	}
	s.shell(t, s.repository, "git init -q; git add -A; git -c user.name=test -c user.email=test@example.com commit -qm test")
	return s
}

func copyFile(t *testing.T, from, to string, mode fs.FileMode) {
	testenv.OK(t, os.MkdirAll(filepath.Dir(to), 0o755))
	testenv.OK(t, os.WriteFile(to, testenv.Must(os.ReadFile(from)), mode))
}

// clone returns a fresh clone.
func (s *sandbox) clone(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), "hashloom")
	s.shell(t, s.repository, "git clone -q . '"+dir+"'; git -C '"+dir+"' remote remove origin")
	return dir
}

// shell runs a script, which must succeed, and returns its output.
func (s *sandbox) shell(t *testing.T, dir, script string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience(t))
	defer cancel()
	scratch := t.TempDir()
	stdout, stderr := testenv.Must(os.Create(scratch+"/stdout")), testenv.Must(os.Create(scratch+"/stderr"))
	cmd := exec.CommandContext(ctx, "bash", "-euxo", "pipefail", "-c", script)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, stdout, stderr
	cmd.Env = append(s.env, "TMPDIR="+scratch)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	testenv.OK(t, cmd.Start())
	err := cmd.Wait()
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // fails if nothing is left
	if err = errors.Join(err, stdout.Close(), stderr.Close()); err != nil {
		t.Fatalf("%v\n%s", err, testenv.Must(os.ReadFile(stderr.Name())))
	}
	return string(testenv.Must(os.ReadFile(stdout.Name())))
}

// patience ends a script early enough to show where it stood.
func patience(t *testing.T) time.Duration {
	if deadline, limited := t.Deadline(); limited {
		return time.Until(deadline) - 10*time.Second
	}
	return time.Hour
}

// requireFreePorts keeps the commands from reaching a server that is not theirs.
func requireFreePorts(t *testing.T) {
	t.Helper()
	for port := firstPort; port <= lastPort; port++ {
		listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
		if err != nil {
			t.Fatalf("the manual needs the ports %d to %d, and must free them: %v", firstPort, lastPort, err)
		}
		testenv.OK(t, listener.Close())
	}
}
