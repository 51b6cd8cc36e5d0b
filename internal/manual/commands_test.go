//go:build commands && linux

package manual

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hashloom/hashloom/internal/testenv"
)

// These lines are CI itself, or its steps "test" and "assembly".
var runByCI = regexp.MustCompile(`(?m)^(\.ci/run( \w+)*|go test work|GOWORK=off go generate -C internal/_asm \./\.\.\.)( +#.*)?$`)

func TestCommands(t *testing.T) {
	s := newSandbox(t)
	s.shell(t, s.repository, "go install ./cmd/hashloom ./cmd/hashloomd")
	for _, p := range allPages() {
		if p.commands() != "" && p.path != installPage && !p.showsBenchmarks() {
			t.Run(filepath.Base(p.path), func(t *testing.T) { s.runPage(t, p) })
		}
	}
}

// runPage pastes a page's sh blocks into one shell in a fresh clone, which it
// returns. A block marked output is what the block before it must print.
func (s *sandbox) runPage(t *testing.T, p page) string {
	clone, outputs := s.clone(t), t.TempDir()
	outputOf := func(block int) string { return filepath.Join(outputs, fmt.Sprint(block)) }
	var script strings.Builder
	fmt.Fprintf(&script, "export XDG_CONFIG_HOME='%s'\n", t.TempDir()) // for the daemon's data
	for i, b := range p.blocks {
		if b.language == "sh" {
			fmt.Fprintf(&script, "exec >'%s'\n%s", outputOf(i), runByCI.ReplaceAllString(b.text, ""))
		}
	}
	requireFreePorts(t)
	s.shell(t, clone, script.String())
	requireFreePorts(t)
	for i, b := range p.blocks {
		if b.language != "output" {
			continue
		}
		if got := string(testenv.Must(os.ReadFile(outputOf(i - 1)))); got != b.text {
			t.Errorf("%s\nprints\n%s\nbut the page says\n%s", p.blocks[i-1].text, got, b.text)
		}
	}
	return clone
}
