package search_test

import (
	"bytes"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/hashloom/hashloom/internal/testenv"
)

func TestAgainstGrep(t *testing.T) {
	grep := testenv.Program(t, "grep")
	const alphabet = "aaabbcdefgh .*[\\\x00\xe9\n"
	random := rand.New(rand.NewPCG(1, 2))
	text := make([]byte, 400_000)
	for i := range text {
		text[i] = alphabet[random.IntN(len(alphabet))]
	}
	files := []string{testenv.File(t, "one", string(text)), testenv.File(t, "two", string(text[:1000])+"\r\nno line end")}
	for _, shortest := range []int{1, 4, 8, 24, 33} {
		patterns := []string{"line end"}
		for len(patterns) < shortest*shortest+2 {
			if piece := string(text[random.IntN(len(text)-50):][:shortest+random.IntN(12)]); !strings.Contains(piece, "\n") {
				patterns = append(patterns, piece)
			}
		}
		list := testenv.File(t, "patterns", strings.Join(patterns, "\n"))
		for _, args := range [][]string{files[:1], files, {"-c", files[0], files[1]}} {
			run := func(program string, first ...string) []byte {
				command := exec.Command(program, slices.Concat(first, []string{"-f", list}, args)...)
				command.Env = append(os.Environ(), "LC_ALL=C", "GORACE=atexit_sleep_ms=0")
				return testenv.Must(command.Output())
			}
			if !bytes.Equal(run("hashloom", "search"), run(grep, "-aF")) {
				t.Errorf("patterns of %d bytes and more, %q: the output differs from grep's", shortest, args)
			}
		}
	}
}
