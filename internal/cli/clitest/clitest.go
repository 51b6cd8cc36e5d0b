// Package clitest runs the hashloom command in testscript scripts.
package clitest

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/hashloom/hashloom/internal/cli"
)

// Main is the TestMain of a package whose tests run hashloom. It puts the
// command on the path.
func Main(m *testing.M) {
	testscript.Main(m, map[string]func(){"hashloom": func() { os.Exit(cli.Main()) }})
}

// Run runs the scripts in testdata. Beside the usual commands they have
// "exits CODE PROGRAM ARG...".
func Run(t *testing.T) {
	t.Helper()
	RunWith(t, func(*testscript.Env) {})
}

// RunWith is [Run] with a step that prepares each script's environment.
func RunWith(t *testing.T, prepare func(*testscript.Env)) {
	t.Helper()
	testscript.Run(t, testscript.Params{
		Dir:  "testdata",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
		Setup: func(env *testscript.Env) error {
			env.Setenv("GORACE", "atexit_sleep_ms=0") // or every run takes a second
			prepare(env)
			return nil
		},
	})
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if exit, failed := errors.AsType[*exec.ExitError](ts.Exec(args[1], args[2:]...)); failed {
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}
