package manual

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/hashloom/hashloom/internal/testenv"
)

const root = "../.."

type page struct {
	path   string // from the root
	blocks []block
	prose  string // all but the blocks
}

type block struct{ language, text string }

var fenced = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

func readPage(path string) page {
	text := string(testenv.Must(os.ReadFile(filepath.Join(root, path))))
	p := page{path: path, prose: fenced.ReplaceAllString(text, "")}
	for _, match := range fenced.FindAllStringSubmatch(text, -1) {
		p.blocks = append(p.blocks, block{language: match[1], text: match[2]})
	}
	return p
}

func allPages() []page {
	var pages []page
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md"} {
		for _, path := range testenv.Must(filepath.Glob(filepath.Join(root, pattern))) {
			pages = append(pages, readPage(filepath.ToSlash(testenv.Must(filepath.Rel(root, path)))))
		}
	}
	return pages
}

// showsBenchmarks reports whether the page's commands are those that CI's step
// "bench" runs at toy size.
func (p page) showsBenchmarks() bool { return strings.HasPrefix(p.path, "docs/performance") }

// commands returns the text of the blocks that CI runs.
func (p page) commands() string {
	var text strings.Builder
	for _, b := range p.blocks {
		if b.language == "sh" {
			text.WriteString(b.text)
		}
	}
	return text.String()
}
