// Package command holds what all commands do alike: exit codes, interrupts,
// output and the flags that they share.
package command

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/internal/progress"
)

// Exit codes.
const (
	exitFailure = 1
	exitUsage   = 2
	exitSignal  = 128 // plus the signal's number, as shells report it
)

type usageError struct{ error }

// Usagef returns an error that says the command was called wrongly.
func Usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Run runs a program on its arguments and returns the exit code.
func Run(root *cobra.Command) int {
	root.Version = version()
	root.SilenceErrors, root.SilenceUsage = true, true
	threads := root.PersistentFlags().Uint("threads", 0, "use at most `N` cores; results are the same (default all)")

	// Whatever fails before a command's own code starts is wrong usage.
	started := false
	beforeEach(root, func(cmd *cobra.Command) {
		started = true
		if *threads > 0 {
			runtime.GOMAXPROCS(int(min(*threads, uint(runtime.NumCPU()))))
		}
		exitOnSignal(gracefulStop(cmd))
	})
	root.SetArgs(keepNumbers(root, os.Args[1:]))
	cmd, err := root.ExecuteC()
	if err == nil {
		return 0
	}
	Notef(root, "%v", err)
	if _, wrongUsage := errors.AsType[usageError](err); wrongUsage || !started {
		fmt.Fprintf(os.Stderr, "See '%s --help'.\n", cmd.CommandPath())
		return exitUsage
	}
	return exitFailure
}

// Notef writes a message to standard error, after the program's name.
func Notef(cmd *cobra.Command, format string, args ...any) {
	progress.Off()
	fmt.Fprintf(os.Stderr, "%s: %s\n", cmd.Root().Name(), fmt.Sprintf(format, args...))
}

func beforeEach(cmd *cobra.Command, prepare func(*cobra.Command)) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			prepare(cmd)
			return run(cmd, args)
		}
	}
	for _, child := range cmd.Commands() {
		beforeEach(child, prepare)
	}
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
