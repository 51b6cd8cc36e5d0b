package manual

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hashloom/hashloom/internal/testenv"
)

func TestLinksLeadToFiles(t *testing.T) {
	links := regexp.MustCompile(`\]\(([\w./-]*[./][\w./-]*)(#[^)]*)?\)`)
	for _, p := range allPages() {
		for _, link := range links.FindAllStringSubmatch(p.prose, -1) {
			if _, err := os.Stat(filepath.Join(root, filepath.Dir(p.path), link[1])); err != nil {
				t.Errorf("%s: %v", p.path, err)
			}
		}
	}
}

var (
	callsProgram = regexp.MustCompile(`(^|[|&;] )(\$ )?(\w+=\S* )*(\./)?` +
		`(hashloomd?|go|goreleaser|git|curl|rdiff|redis-cli|redis-server|spark-submit|apt-\w+|python3?|tar|cd|\.ci/run) [^=:]`)
	inlineCode = regexp.MustCompile("`([^`]+)`")
	indented   = regexp.MustCompile(`(?m)^(?: {4}| *\t| +` + "```" + `.*\n)(.*)`)
)

// unrunCommands returns the page's commands that stand outside its sh blocks.
// Prose may quote any part of a command that is run.
func unrunCommands(p page, run string) []string {
	var candidates, unrun []string
	for _, b := range p.blocks {
		if b.language != "sh" {
			candidates = append(candidates, strings.Split(b.text, "\n")...)
		}
	}
	for _, match := range indented.FindAllStringSubmatch(p.prose, -1) {
		candidates = append(candidates, match[1])
	}
	for _, match := range inlineCode.FindAllStringSubmatch(p.prose, -1) {
		if quoted := strings.Join(strings.Fields(match[1]), " "); !strings.Contains(run, quoted) {
			candidates = append(candidates, quoted)
		}
	}
	for _, text := range candidates {
		if text = strings.TrimSpace(text); callsProgram.MatchString(text) {
			unrun = append(unrun, text)
		}
	}
	return unrun
}

func TestEveryCommandIsInABlockThatRuns(t *testing.T) {
	var run strings.Builder
	for _, p := range allPages() {
		run.WriteString(p.commands())
	}
	for _, p := range allPages() {
		if p.showsBenchmarks() {
			continue
		}
		for _, command := range unrunCommands(p, run.String()) {
			t.Errorf("%s: CI does not run %q; put it in a block marked sh", p.path, command)
		}
		for _, b := range p.blocks {
			if b.language == "" || b.language == "bash" || b.language == "shell" || b.language == "console" {
				t.Errorf("%s: mark this block as sh, or as what else it is:\n%s", p.path, b.text)
			}
		}
	}
}

func TestUnrunCommandsAreFound(t *testing.T) {
	p := page{
		blocks: []block{{"sh", "hashloom uniq a\n"}, {"text", "cat a | hashloom uniq b\n"}},
		prose:  "See `hashloom uniq`, `hashloom` and `GOWORK=off go\nvet`.\n\n    curl c\n    x = y\n",
	}
	testenv.Equal(t, "unrun commands", unrunCommands(p, p.commands()),
		[]string{"cat a | hashloom uniq b", "curl c", "GOWORK=off go vet"})
}
