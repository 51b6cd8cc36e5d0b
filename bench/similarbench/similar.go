// Package similarbench measures packages shingle, minhash, simhash and neardup, and their commands.
package similarbench

import (
	"cmp"
	_ "embed" // for the Python peer
	"fmt"
	"os"
	"os/exec"
	"sync"

	"github.com/hashloom/hashloom/bench/harness"
)

const threshold = 0.8

//go:embed peer.py
var peerScript []byte

type bench struct {
	*harness.Suite
	hashloom func() string
	// datasketch returns a command of the Python peer, or nil if it is not installed.
	datasketch func(args ...string) *exec.Cmd
}

// Similar runs the rows.
func Similar(s *harness.Suite) {
	b := &bench{Suite: s, hashloom: sync.OnceValue(s.Hashloom)}
	installed := sync.OnceValue(func() bool {
		err := exec.Command(python(), "-c", "import datasketch, xxhash").Run()
		if err != nil {
			fmt.Fprintln(os.Stderr, "bench: leaving datasketch out; set HASHLOOM_PYTHON to a Python that has it and xxhash")
		}
		return err == nil
	})
	b.datasketch = func(args ...string) *exec.Cmd {
		if !installed() {
			return nil
		}
		return exec.Command(python(), append([]string{s.File("peer.py", peerScript)}, args...)...)
	}
	for _, c := range b.corpora() {
		b.sketches(c)
		b.wholeRun(c)
		b.quality(c)
	}
	b.indexes()
	b.scale()
}

func python() string { return cmp.Or(os.Getenv("HASHLOOM_PYTHON"), "python3") }

// run returns a command's output, and its time on the CPU in nanoseconds.
func run(command *exec.Cmd) (output []byte, cpuTime float64) {
	output, err := command.Output()
	if exit, failed := err.(*exec.ExitError); failed { //nolint:errorlint // Output does not wrap it
		panic(string(exit.Stderr))
	}
	harness.Check(err)
	return output, float64(command.ProcessState.UserTime() + command.ProcessState.SystemTime())
}
