package rolling_test

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"github.com/hashloom/hashloom/internal/cpu"
	"github.com/hashloom/hashloom/internal/testenv"
	"github.com/hashloom/hashloom/rolling"
)

func naiveMatches(patterns []string, text []byte) (matches []rolling.Match) {
	for i, pattern := range patterns {
		for at := 0; slices.Index(patterns, pattern) == i; at++ {
			skip := bytes.Index(text[at:], []byte(pattern))
			if skip < 0 {
				break
			}
			at += skip
			matches = append(matches, rolling.Match{Pattern: i, Start: int64(at), End: int64(at + len(pattern))})
		}
	}
	slices.SortFunc(matches, func(a, b rolling.Match) int { return cmp.Or(cmp.Compare(a.End, b.End), cmp.Compare(a.Start, b.Start)) })
	return matches
}

func checkMatcher(t testenv.T, patterns []string, text []byte) {
	m, want := testenv.Must(rolling.NewMatcher(patterns)), naiveMatches(patterns, text)
	testenv.Equal(t, "All agrees", slices.Equal(slices.Collect(m.All(text)), want), true)

	var read []rolling.Match
	for match, err := range m.Read(context.Background(), iotest.HalfReader(bytes.NewReader(text))) {
		testenv.OK(t, err)
		read = append(read, match)
	}
	testenv.Equal(t, "Read agrees", slices.Equal(read, want), true)

	lines := slices.DeleteFunc(slices.Collect(bytes.Lines(text)), func(line []byte) bool {
		return !slices.ContainsFunc(patterns, func(pattern string) bool { return bytes.Contains(line, []byte(pattern)) })
	})
	testenv.Equal(t, "Lines agrees", slices.EqualFunc(slices.Collect(m.Lines(text)), lines, bytes.Equal), true)
}

func TestMatcherFindsWhatComparingFinds(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 1))
		alphabet := []string{"ab", "aaaaaaaaaaaaaaaaaaaab\n", "\x00\xff\n", "abcdefghijklmnopqrstuvwxyz \n"}[seed%4]
		text := make([]byte, 1+random.IntN(2000))
		if seed%9 == 0 && !testing.Short() || seed == 3 {
			text = make([]byte, 140_000) // several pieces
		}
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		patterns, shortest := make([]string, random.IntN(20)), 1+random.IntN(40)
		for i := range patterns {
			n := min(shortest+random.IntN(30), len(text))
			// At the start, at the end, across the first piece's end, or anywhere.
			start := min([]int{0, len(text), 1<<16 - random.IntN(n+1), random.IntN(len(text))}[min(i, 3)], len(text)-n)
			if patterns[i] = string(text[start:][:n]); i%5 == 4 {
				patterns[i] += "a"
			}
		}
		t.Run(fmt.Sprint(seed), func(t *testing.T) { checkMatcher(t, patterns, text) })
	}
}

func TestMatcherOnWordsAmongOtherBytes(t *testing.T) {
	text := testenv.RandomBytes(1, 20_000)
	for i, b := range text {
		if b%8 > 0 {
			text[i] = "az\x00\x80\xe9\xff7"[b%8-1]
		}
	}
	for length := 1; length <= 10; length++ {
		var patterns []string
		for at := 0; at < len(text)-length; at += 61 {
			if piece := string(text[at:][:length]); !slices.ContainsFunc([]byte(piece), func(b byte) bool { return b%8 == 0 && b%128 != 0 }) {
				patterns = append(patterns, piece)
			}
		}
		for range cpu.Paths() {
			checkMatcher(t, patterns, text)
		}
	}
}

func TestMatcherOnDenseMatches(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		letters := rapid.RuneFrom([]rune("aaab\n"))
		patterns := rapid.SliceOfN(rapid.StringOfN(letters, 1, 9, -1), 20, 100).Draw(t, "patterns")
		checkMatcher(t, patterns, bytes.Repeat([]byte(rapid.StringOf(letters).Draw(t, "period")), 20))
	})
}

func TestMatcherOnPathsThatStartAlike(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	path := func() string {
		text := []byte("https://files.example/a/long/way/down/")
		for range random.IntN(9) {
			text = append(text, "ab/"[random.IntN(3)])
		}
		return string(text)
	}
	var patterns []string
	var text []byte
	for range 300 {
		patterns, text = append(patterns, path()), fmt.Appendf(text, "%s %s\n", strings.Repeat("-", 100), path())
	}
	checkMatcher(t, patterns, text)
	checkMatcher(t, slices.DeleteFunc(patterns, func(p string) bool { return len(p) < 42 }), text)
}

// Comparing at every offset would take 10^10 steps or more in each case.
func TestMatcherIsLinear(t *testing.T) {
	const n = 4 << 20
	var sharing []string
	for i := range 20_000 {
		sharing = append(sharing, strings.Repeat("a", 100)+fmt.Sprint(i, "."))
	}
	for name, c := range map[string]struct {
		patterns []string
		text     string
		matches  int
	}{
		"a run that matches":  {[]string{strings.Repeat("a", n/8)}, strings.Repeat("a", n), n - n/8 + 1},
		"a run that does not": {[]string{strings.Repeat("a", n/8) + "b"}, strings.Repeat("a", n), 0},
		"periodic":            {[]string{strings.Repeat("abc", n/24) + "d"}, strings.Repeat("abc", n/3) + "d", 1},
		"a shared prefix":     {sharing, strings.Repeat("a", n) + "77.", 1},
	} {
		m, matches := testenv.Must(rolling.NewMatcher(c.patterns)), 0
		for range m.All([]byte(c.text)) {
			matches++
		}
		testenv.Equal(t, name, matches, c.matches)
		testenv.Equal(t, name+", lines", len(slices.Collect(m.Lines([]byte(c.text)))), min(c.matches, 1))
	}
}

func TestReadEndsWithTheError(t *testing.T) {
	m := testenv.Must(rolling.NewMatcher([]string{"b"}))
	errorsOf := func(ctx context.Context, r io.Reader) (errs []error) {
		for _, err := range m.Read(ctx, r) {
			errs = append(errs, err)
		}
		return errs
	}
	cut := io.MultiReader(strings.NewReader("abc"), iotest.ErrReader(io.ErrUnexpectedEOF))
	testenv.Equal(t, "a cut stream", errorsOf(t.Context(), cut), []error{nil, io.ErrUnexpectedEOF})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	testenv.Equal(t, "cancelled", errorsOf(ctx, bytes.NewReader(make([]byte, 1<<20))), []error{context.Canceled})
}
