package filter_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hashloom/hashloom/internal/testenv"
)

func lines(first, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "https://example.com/%d\n", first+i)
	}
	return text.String()
}

func prepare(stdin string, args ...string) *exec.Cmd {
	cmd := exec.Command("hashloom", append([]string{"filter"}, args...)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), new(bytes.Buffer), new(bytes.Buffer)
	cmd.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	return cmd
}

func try(stdin string, args ...string) (string, error) {
	cmd := prepare(stdin, args...)
	err := cmd.Run()
	if err != nil {
		err = fmt.Errorf("%w: %s", err, cmd.Stderr)
	}
	return fmt.Sprint(cmd.Stdout), err
}

func run(stdin string, args ...string) string { return testenv.Must(try(stdin, args...)) }

func stores(t *testing.T, test func(t *testing.T, where string)) {
	t.Run("file", func(t *testing.T) { test(t, filepath.Join(t.TempDir(), "f")) })
	t.Run("redis", func(t *testing.T) { test(t, "redis://"+testenv.Redis(t)+"/2#f") })
}

func TestAddsAtOnceKeepAllKeys(t *testing.T) {
	stores(t, func(t *testing.T, where string) {
		run("", "build", "-o", where, "--capacity", "1e5", "--rate", "1e-7")
		var adds []*exec.Cmd
		for i := range 4 {
			adds = append(adds, prepare(lines(4000*i, 8000), "add", "--print-new", where))
			testenv.OK(t, adds[i].Start())
		}
		printed := 0
		for _, add := range adds {
			testenv.OK(t, add.Wait())
			printed += strings.Count(fmt.Sprint(add.Stdout), "\n")
		}
		testenv.Equal(t, "lines printed", printed, 20_000)
		testenv.Equal(t, "absent", run(lines(0, 20_001), "check", "--invert", where), lines(20_000, 1))
	})
}

func TestAFullFilterIsLeftAlone(t *testing.T) {
	stores(t, func(t *testing.T, where string) {
		run(lines(0, 10), "build", "-o", where, "--capacity", "9000")
		before, many := run("", "merge", "-o", "-", where), testenv.File(t, "many", lines(0, 20_000))
		for _, args := range [][]string{{"add", where, many}, {"add", "--print-new", where, many}} {
			printed, err := try("", args...)
			testenv.ErrorHas(t, err, "exit status 1", "capacity of 9000", "build it again")
			testenv.Equal(t, "printed", printed, "")
		}
		testenv.Equal(t, "unchanged", run("", "merge", "-o", "-", where) == before, true)
		run(strings.Repeat(lines(0, 5000), 3), "add", where) // repeats take no room
	})
}

func TestOddLinesAndMerges(t *testing.T) {
	stores(t, func(t *testing.T, where string) {
		odd, part := "\xff\x00\x80\n"+strings.Repeat("x", 1<<20)+"\n"+strings.Repeat("y", 70_000)+"\nlast\n", filepath.Join(t.TempDir(), "part")
		run(odd, "build", "-o", part)
		run("own\n", "build", "-o", where)
		run("", "merge", "-o", where, part, where)
		testenv.Equal(t, "all found", run(odd+"other\nown", "check", where) == odd+"own\n", true)
	})
}

func TestAKilledAddLosesNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	run(lines(0, 100), "build", "-o", path, "--capacity", "1e7")
	for i := range 8 {
		add := prepare(lines(100, 10_000), "add", path)
		testenv.OK(t, add.Start())
		time.Sleep(time.Duration(i) * 6 * time.Millisecond)
		_, _ = add.Process.Kill(), add.Wait()
		if found := strings.Count(run(lines(0, 10_100), "check", path), "\n"); found != 100 && found != 10_100 {
			t.Fatalf("%d keys are found", found)
		}
	}
	testenv.Equal(t, "a later add", run("later\n", "add", "--print-new", path), "later\n")
}

func TestRedisAnswersLineByLine(t *testing.T) {
	where := "redis://" + testenv.Redis(t) + "#f"
	run("old\n", "build", "-o", where)
	add := prepare("", "add", "--print-new", where)
	add.Stdin, add.Stdout = nil, nil
	in, out := testenv.Must(add.StdinPipe()), bufio.NewReader(testenv.Must(add.StdoutPipe()))
	testenv.OK(t, add.Start())
	testenv.Must(io.WriteString(in, "old\nnew\n"))
	testenv.Equal(t, "answer", testenv.Must(out.ReadString('\n')), "new\n")
	testenv.OK(t, in.Close())
	testenv.OK(t, add.Wait())
	_, err := try("", "check", where+"-missing")
	testenv.ErrorHas(t, err, `"f-missing": there is no such filter`)
}
