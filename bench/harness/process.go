package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"time"
)

// File writes a file that lasts as long as the suite, and returns its path.
func (s *Suite) File(name string, content []byte) string {
	path := filepath.Join(s.dir, name)
	Check(os.WriteFile(path, content, 0o600))
	return path
}

// Folder makes a folder that lasts as long as the suite, and returns its path.
func (s *Suite) Folder() string { return Must(os.MkdirTemp(s.dir, "")) }

// Build compiles the program in a folder, without cgo as the README has it, and
// returns its path.
func (s *Suite) Build(dir string) string {
	path := filepath.Join(s.dir, filepath.Base(dir))
	build := exec.Command("go", "build", "-C", dir, "-o", path, ".")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	Check(build.Run())
	return path
}

// Hashloom builds the command from this checkout and returns its path.
func (s *Suite) Hashloom() string { return s.Build("../cmd/hashloom") }

// Process makes a Loop that runs a program and discards its output.
func Process(program string, args ...string) Loop {
	return Repeat(func() {
		command := exec.Command(program, args...)
		command.Stderr = os.Stderr
		Check(command.Run())
	})
}

var highWater = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// PeakMemory runs a program and returns its highest resident size, on Linux. It
// watches /proc because a child's rusage starts from its parent's size.
func PeakMemory(program string, args ...string) (bytes float64) {
	command := exec.Command(program, args...)
	Check(command.Start())
	return PeakMemoryOf(command)
}

// PeakMemoryOf is [PeakMemory] for a command that has started. It waits for its end.
func PeakMemoryOf(command *exec.Cmd) (bytes float64) {
	for {
		peak := PeakOf(command.Process)
		if peak == 0 {
			Check(command.Wait())
			return bytes
		}
		bytes = peak
		time.Sleep(time.Millisecond)
	}
}

// PeakOf returns the highest resident size of a process so far, or 0 if it has exited.
func PeakOf(process *os.Process) (bytes float64) {
	match := highWater.FindSubmatch(Must(os.ReadFile(fmt.Sprintf("/proc/%d/status", process.Pid))))
	if match == nil {
		return 0
	}
	return 1024 * Must(strconv.ParseFloat(string(match[1]), 64))
}
