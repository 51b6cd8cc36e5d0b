//go:build unix

package e2e

import (
	"os"
	"os/signal"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/hashloom/hashloom/internal/cli/clitest"
)

// The scripts have a free address in $ADDRESS, another in $UNUSED, and a
// certificate for them in $CERT and $KEY.
func TestScripts(t *testing.T) {
	t.Parallel()
	// Tests started in the background ignore interrupts, and programs would inherit that.
	if signal.Ignored(os.Interrupt) {
		signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	}
	cert, key := certificate(t)
	clitest.RunWith(t, func(env *testscript.Env) {
		env.Setenv("ADDRESS", freeAddress(t))
		env.Setenv("UNUSED", freeAddress(t))
		env.Setenv("CERT", cert)
		env.Setenv("KEY", key)
	})
}
