// Package testenv holds what the tests of several packages need.
package testenv

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"pgregory.net/rapid"
)

// Program returns the path of an outside program. Where it is missing the test
// is skipped, or under CI=true fails.
func Program(tb testing.TB, name string) string {
	tb.Helper()
	// Debian keeps servers in /usr/sbin, which is not on an ordinary user's path.
	for _, candidate := range []string{name, filepath.Join("/usr/sbin", name)} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	if os.Getenv("CI") == "true" {
		tb.Fatalf("this test needs %s", name)
	}
	tb.Skipf("this test needs %s", name)
	return ""
}

// Check runs a property on the same cases every time, unless -rapid.seed asks
// for others.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		OK(t, flag.Set("rapid.seed", "1"))
	}
	OK(t, flag.Set("rapid.nofailfile", "true"))
	rapid.Check(t, property)
}

// NoAllocs fails if f allocates. It only runs f under the race detector, which
// allocates on its own account.
func NoAllocs(t *testing.T, what string, f func()) {
	t.Helper()
	if n := testing.AllocsPerRun(100, f); n > 0 && !Race {
		t.Errorf("%s allocates %v times", what, n)
	}
}

// File writes a file in a new temporary folder and returns its path.
func File(tb testing.TB, name, content string) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), name)
	OK(tb, os.WriteFile(path, []byte(content), 0o600))
	return path
}
