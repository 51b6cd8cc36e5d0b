package similarbench

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/hashloom/hashloom/bench/harness"
)

// A corpus is made on first use.
type corpus struct {
	name   string
	target float64 // from text to signature, over dgryski/go-minhash
	texts  func() []string
	path   func() string // of its JSONL, in which the IDs count from 0
}

func (b *bench) corpora() []corpus {
	newCorpus := func(name string, target float64, read func() []string) corpus {
		texts := sync.OnceValue(func() []string {
			texts := read()
			for i := range texts {
				texts[i] = strings.ToValidUTF8(texts[i], "\ufffd")
			}
			return texts
		})
		return corpus{name, target, texts, sync.OnceValue(func() string { return b.File(name+".jsonl", jsonl(texts())) })}
	}
	if b.Size(0, 1) == 1 {
		return []corpus{newCorpus("toy", 20, func() (texts []string) {
			for next := shortTexts(); len(texts) < 300; {
				texts = append(texts, string(next()))
			}
			return texts
		})}
	}
	return []corpus{
		newCorpus("gosrc", 20, goSources), newCorpus("comments", 20, goComments),
		newCorpus("copyright", 20, copyrights), newCorpus("zh", 10, fortunes),
	}
}

func jsonl(texts []string) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	for id, text := range texts {
		harness.Check(encoder.Encode(struct {
			ID   int    `json:"id"`
			Text string `json:"text"`
		}{id, text}))
	}
	return out.Bytes()
}

func read(path string) string { return string(harness.Must(os.ReadFile(path))) }

func goSources() (texts []string) {
	root, _ := run(exec.Command("go", "env", "GOROOT"))
	harness.Check(filepath.WalkDir(filepath.Join(strings.TrimSpace(string(root)), "src"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "testdata" {
			return fs.SkipDir
		}
		if err == nil && entry.Type().IsRegular() && filepath.Ext(path) == ".go" {
			texts = append(texts, read(path))
		}
		return err
	}))
	return texts
}

func goComments() (texts []string) {
	seen := map[string]bool{}
	for _, source := range goSources() {
		var lines []string
		for line := range strings.SplitSeq(source, "\n") {
			if comment, found := strings.CutPrefix(strings.TrimSpace(line), "// "); found {
				lines = append(lines, comment)
				continue
			}
			if text := strings.Join(lines, " "); len(strings.Fields(text)) >= 8 && !seen[text] {
				texts, seen[text] = append(texts, text), true
			}
			lines = nil
		}
	}
	return texts
}

func copyrights() (texts []string) {
	for _, path := range harness.Must(filepath.Glob("/usr/share/doc/*/copyright")) {
		if text, err := os.ReadFile(path); err == nil { // some are dangling links
			texts = append(texts, string(text))
		}
	}
	return texts
}

// fortunes needs Debian's fortunes-zh.
func fortunes() (texts []string) {
	colours := regexp.MustCompile("\x1b\\[[0-9;]*m")
	for _, name := range []string{"chinese", "tang300", "song100"} {
		for entry := range strings.SplitSeq(colours.ReplaceAllString(read("/usr/share/games/fortunes/"+name), ""), "\n%\n") {
			if entry = strings.TrimSpace(entry); entry != "" {
				texts = append(texts, entry)
			}
		}
	}
	return texts
}

func appendWords(text []byte, random *rand.Rand, n int) []byte {
	for range n {
		text = append(strconv.AppendInt(text, int64(36*36+random.IntN(50_000)), 36), ' ')
	}
	return text
}

// shortTexts makes texts of 20 words. Every tenth is an earlier one with a word more.
func shortTexts() func() []byte {
	var text []byte
	n, source := uint64(0), new(rand.PCG)
	random := rand.New(source)
	return func() []byte {
		source.Seed(n, 0)
		seed, words := n, 20
		if n++; n%10 == 0 {
			seed, words = random.Uint64N(n/10)*10, 21
		}
		source.Seed(seed, 1)
		text = appendWords(text[:0], random, words)
		return text
	}
}

// pages makes copies of one page of 300 words, in each of which some letters are changed.
func pages(changes int) func() []byte {
	random := rand.New(rand.NewPCG(1, 2))
	page := appendWords(nil, random, 300)
	return func() []byte {
		text := bytes.Clone(page)
		for range changes {
			text[random.IntN(len(text))] = byte('a' + random.IntN(26))
		}
		return text
	}
}
