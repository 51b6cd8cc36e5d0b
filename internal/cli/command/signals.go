package command

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/internal/atomicfile"
	"github.com/hashloom/hashloom/internal/progress"
)

const gracefulMark = "graceful"

// Graceful marks a command that runs until it is told to stop. The first signal
// ends its context and leaves the exit to it; a second one ends the process.
func Graceful(cmd *cobra.Command) *cobra.Command {
	cmd.Annotations = map[string]string{gracefulMark: "true"}
	return cmd
}

// gracefulStop returns what ends the context of a graceful command, or nil.
func gracefulStop(cmd *cobra.Command) func() {
	if cmd.Annotations[gracefulMark] == "" {
		return nil
	}
	ctx, stop := context.WithCancel(cmd.Context())
	cmd.SetContext(ctx)
	return stop
}

// exitOnSignal does not wait for the command, which may be blocked on its input.
// If there is a stop, the first signal only calls that.
func exitOnSignal(stop func()) {
	// A closed pipe then fails the write, where it would kill before any clean-up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(signals, s)
		}
	}
	go func() {
		if stop != nil {
			<-signals
			stop()
		}
		number, _ := (<-signals).(syscall.Signal)
		exitAs(number)
	}()
}

// exitAs ends the program as the signal would, but leaves no partial file behind.
func exitAs(number syscall.Signal) {
	atomicfile.Abandon()
	progress.Off()
	os.Exit(exitSignal + int(number))
}
