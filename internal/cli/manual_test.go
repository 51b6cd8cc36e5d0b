//go:build unix

package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hashloom/hashloom/internal/testenv"
)

const root = "../.."

func manualPages() []string {
	var pages []string
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md"} {
		pages = append(pages, testenv.Must(filepath.Glob(filepath.Join(root, pattern)))...)
	}
	return pages
}

// Blocks marked sh run in order, beside a copy of the examples. Those that call
// on Go itself are skipped.
func TestCommandsInTheManual(t *testing.T) {
	blocks := regexp.MustCompile("(?s)```sh\n(.*?)```")
	callsGo := regexp.MustCompile(`(?m)^(\w+=\w+ )?go `)
	for _, page := range manualPages() {
		t.Run(filepath.Base(page), func(t *testing.T) {
			dir := t.TempDir()
			testenv.OK(t, os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(filepath.Join(root, "examples"))))
			for _, block := range blocks.FindAllStringSubmatch(string(testenv.Must(os.ReadFile(page))), -1) {
				script := strings.ReplaceAll(block[1], "go run ./cmd/hashloom ", "hashloom ")
				if callsGo.MatchString(script) {
					continue
				}
				cmd := exec.Command("sh", "-ec", script)
				cmd.Dir, cmd.Env = dir, append(os.Environ(), "GORACE=atexit_sleep_ms=0")
				if output, err := cmd.CombinedOutput(); err != nil {
					t.Fatalf("%s%v\n%s", script, err, output)
				}
			}
		})
	}
}

func TestLinksInTheManual(t *testing.T) {
	links := regexp.MustCompile(`\]\(([\w./-]*[./][\w./-]*)(#[^)]*)?\)`)
	for _, page := range manualPages() {
		for _, link := range links.FindAllStringSubmatch(string(testenv.Must(os.ReadFile(page))), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}
