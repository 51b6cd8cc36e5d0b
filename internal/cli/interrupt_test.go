//go:build unix

package cli_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/hashloom/hashloom/internal/testenv"
)

func TestInterruptLeavesTheOldOutput(t *testing.T) {
	output := testenv.File(t, "out", "old")
	cmd := exec.Command("hashloom", "place", "locate", "--nodes", testenv.File(t, "nodes", "a"), "-o", output)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdin := testenv.Must(cmd.StdinPipe())
	testenv.OK(t, cmd.Start())
	// A pipe holds less than this, so the command is at work when the write returns.
	testenv.Must(stdin.Write([]byte(strings.Repeat("key\n", 1<<20))))
	testenv.OK(t, cmd.Process.Signal(syscall.SIGTERM))

	testenv.ErrorHas(t, cmd.Wait(), "exit status 143")
	testenv.Equal(t, "messages", stderr.String(), "")
	testenv.Equal(t, "output", string(testenv.Must(os.ReadFile(output))), "old")
	testenv.Equal(t, "files", len(testenv.Must(os.ReadDir(filepath.Dir(output)))), 1)
}
