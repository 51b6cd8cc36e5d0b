package uniq_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/hashloom/hashloom/internal/testenv"
)

func uniq(stdin string, args ...string) string {
	cmd := exec.Command("hashloom", append([]string{"uniq"}, args...)...)
	cmd.Stdin = strings.NewReader(stdin)
	return string(testenv.Must(cmd.Output()))
}

func TestLinesPassUnchanged(t *testing.T) {
	odd := "\xff\xfd\x00\x80\na\r\na\n" + strings.Repeat("x", 1<<20) + "\n"
	testenv.Equal(t, "as awk", uniq(odd+odd+"no end") == odd+"no end\n", true)
}

func TestDistinctLinesSurvive(t *testing.T) {
	const n = 500_000
	var text strings.Builder
	for i := range n {
		fmt.Fprintln(&text, i)
	}
	testenv.Equal(t, "all kept", uniq(text.String()+text.String()) == text.String(), true)
	if lost := n - strings.Count(uniq(text.String(), "--approximate", "--capacity", "1000", "--rate", "0.001"), "\n"); lost > n/1000 {
		t.Errorf("%d lines are lost", lost)
	}
}

func TestAByteOrderMarkIsNoPartOfALine(t *testing.T) {
	for _, text := range []string{"\ufeffa\nb\na\n", "\xff\xfea\x00\n\x00b\x00\n\x00a\x00\n\x00"} {
		testenv.Equal(t, "lines", uniq(text), "a\nb\n")
	}
}
