package rollingbench

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"

	"github.com/coregx/ahocorasick"

	"github.com/hashloom/hashloom/bench/harness"
	"github.com/hashloom/hashloom/rolling"
)

func (b *bench) search() {
	text := sync.OnceValue(func() []byte { return b.text()[:b.Size(32<<20, 64<<10)] })
	for _, set := range []struct {
		name     string
		target   float64
		patterns func() []string
	}{
		{"1,000 x 32 B", 5, func() []string { return b.pieces(b.Size(1000, 10)) }},
		{"20,000 x 32 B", 5, func() []string { return b.pieces(b.Size(20_000, 20)) }},
		{"10,000 words", 1.4, b.words},
	} {
		patterns := sync.OnceValue(set.patterns)
		b.Race("search library, 32 MiB, "+set.name, func() harness.Loop {
			matcher := harness.Must(rolling.NewMatcher(patterns()))
			return over(text, func(text []byte) (n int) {
				for range matcher.All(text) {
					n++
				}
				return n
			})()
		}, harness.Peer{Name: "coregx/ahocorasick", Target: set.target, Loop: func() harness.Loop {
			// Its prefilter and its Count are slower on these inputs.
			automaton := harness.Must(ahocorasick.NewBuilder().AddStrings(patterns()).SetPrefilter(false).Build())
			return over(text, func(text []byte) int { return len(automaton.FindAllOverlapping(text)) })()
		}})

		count := func(program func() string, args ...string) func() harness.Loop {
			return func() harness.Loop {
				list := b.File("patterns", []byte(strings.Join(patterns(), "\n")+"\n"))
				return grep(program(), append(args, "-c", "-f", list, b.File("text", text()))...)
			}
		}
		named := func(name string) func() string { return func() string { return name } }
		b.Race("search command, one thread, 32 MiB, "+set.name, count(b.hashloom, "search", "--threads=1"),
			harness.Peer{Name: "grep", Target: set.target, Loop: count(named("grep"), "-aF")},
			harness.Peer{Name: "ripgrep", Target: set.target, Loop: count(named("rg"), "-aF", "--no-unicode", "--dfa-size-limit=1G")})
	}
}

// grep is [harness.Process] for programs that fail if nothing matches, and stop at
// the first match if their output is /dev/null.
func grep(program string, args ...string) harness.Loop {
	return harness.Repeat(func() {
		command := exec.Command(program, args...)
		command.Env, command.Stdout, command.Stderr = append(os.Environ(), "LC_ALL=C"), io.Discard, os.Stderr
		err := command.Run()
		if exit, failed := errors.AsType[*exec.ExitError](err); !failed || exit.ExitCode() != 1 || strings.HasSuffix(program, "hashloom") {
			harness.Check(err)
		}
	})
}

// pieces returns distinct printable pieces of other source code than the text.
func (b *bench) pieces(n int) (patterns []string) {
	source, random, seen := read(b.small.new()), rand.New(rand.NewPCG(1, 2)), map[string]bool{}
	for len(patterns) < n {
		piece := source[random.IntN(len(source)-32):][:32]
		if !seen[string(piece)] && !bytes.ContainsFunc(piece, func(r rune) bool { return r < ' ' || r > '~' }) {
			patterns, seen[string(piece)] = append(patterns, string(piece)), true
		}
	}
	return patterns
}

// words returns lower-case words of at least 8 letters from Debian's wamerican.
func (b *bench) words() []string {
	if b.toy() {
		return harness.RandomKeys(10, 8, 12).Strings
	}
	words := regexp.MustCompile(`(?m)^[a-z]{8,}$`).FindAllString(string(read("/usr/share/dict/american-english")), -1)
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
	return words[:10_000]
}
