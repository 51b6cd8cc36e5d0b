//go:build unix

package cli_test

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"

	"github.com/hashloom/hashloom/internal/testenv"
)

const (
	keyLines  = "ann\nbob\ncat\ndan\n"
	edgeLines = "ann bob\nbob cat\ncat dan\n"
	pointRows = "lat,lon\n1,2\n"
	jsonLines = `{"text": "one two three four five six"}` + "\n" + `{"text": "one two three four five six"}` + "\n"
)

// Each writer has the file "out", which exists, and perhaps others among its outputs.
// With "-" for it, the command prints that result instead.
var writers = []struct {
	args, stdin string
	printing    string // the arguments that print, if they are other ones
}{
	{args: "place locate --nodes nodes -o out", stdin: keyLines},
	{args: "place stats --nodes nodes --keys - -o out", stdin: keyLines},
	{args: "place plan --from nodes --to more-nodes --keys - --moved-keys moved --ranges ranges -o out", stdin: keyLines},
	{args: "place compare --nodes nodes --algorithm jump --keys - --html page -o out", stdin: keyLines},
	{args: "place split --nodes nodes --dir new/out", stdin: keyLines},
	{args: "social partition --groups 2 --previous groups --moves moves -o out", stdin: edgeLines},
	{args: "social score --assignment groups --html page -o out", stdin: edgeLines},
	{args: "social loads --assignment groups -o out", stdin: edgeLines},
	{args: "social balance --nodes nodes --loads - --assignment groups --table new-table -o out", stdin: "0 1\n1 1\n"},
	{args: "social locate --table table -o out", stdin: keyLines},
	{args: "filter build -o out", stdin: keyLines},
	{args: "filter check --invert out.filter -o out", stdin: keyLines},
	{args: "filter add out.filter", stdin: keyLines, printing: "filter add --print-new out.filter"},
	{args: "filter merge out.filter -o out"},
	{args: "filter info out.filter -o out"},
	{args: "filter size --capacity 10 -o out"},
	{args: "uniq -o out", stdin: keyLines},
	{args: "search --patterns nodes -o out", stdin: keyLines},
	{args: "chunk list -o out", stdin: keyLines},
	{args: "chunk report -o out", stdin: keyLines},
	{args: "chunk common keys - -o out", stdin: keyLines},
	{args: "delta signature -o out", stdin: keyLines},
	{args: "delta create signature -o out", stdin: keyLines},
	{args: "delta apply keys delta -o out"},
	{args: "similar pairs -o out", stdin: jsonLines},
	{args: "similar dedup --removed removed -o out", stdin: jsonLines},
	{args: "similar dedup folder -o out.d", printing: "similar dedup folder -o out.d --removed -"},
	{args: "similar index out.index", stdin: jsonLines},
	{args: "similar query --add-new out.index -o out", stdin: jsonLines},
	{args: "geo encode -o out", stdin: pointRows},
	{args: "geo decode -o out", stdin: "u4pru\n"},
	{args: "geo neighbors u4pru -o out"},
	{args: "geo cover --at 1,2 --radius 1km -o out"},
	{args: "geo near --points - --at 1,2 --count 1 -o out", stdin: pointRows},
}

func TestAFailedRunChangesNoFile(t *testing.T) {
	fixture := writersFixture(t)
	for _, w := range writers {
		check := func(failure string, run func(*testing.T, string)) {
			t.Run(w.args+"/"+failure, func(t *testing.T) {
				dir := t.TempDir()
				testenv.OK(t, os.CopyFS(dir, os.DirFS(fixture)))
				run(t, dir)
				testenv.Equal(t, "files", snapshot(t, dir), snapshot(t, fixture))
			})
		}
		check("full disk", func(t *testing.T, dir string) {
			cmd := shell(dir, "ulimit -f 0; exec hashloom "+w.args, w.stdin)
			testenv.ErrorHas(t, finish(cmd, cmd.Run()), "exit status 1: hashloom: ", "file too large")
			testenv.Equal(t, "names a temporary file", strings.Contains(fmt.Sprint(cmd.Stderr), ".hashloom-"), false)
		})
		if printing := cmp.Or(w.printing, strings.Replace(w.args, "-o out", "-o -", 1)); printing != w.args {
			check("closed pipe", func(t *testing.T, dir string) { closedPipe(t, shell(dir, "exec hashloom "+printing, w.stdin)) })
			check("full device", func(t *testing.T, dir string) { fullDevice(t, shell(dir, "exec hashloom "+printing, w.stdin)) })
		}
		for _, s := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
			// A job in the background ignores Ctrl-C, and so do its children.
			if w.stdin != "" && !signal.Ignored(s) {
				check(s.String(), func(t *testing.T, dir string) { interrupt(t, shell(dir, "exec hashloom "+w.args, ""), w.stdin, s) })
			}
		}
	}
}

func writersFixture(t *testing.T) string {
	dir := t.TempDir()
	cmd := shell(dir, `cat > keys
		echo old > out
		printf 'a\nb\n' > nodes
		printf 'a\nb\nc\n' > more-nodes
		printf 'ann 0\nbob 0\ncat 1\ndan 1\n' > groups
		mkdir folder
		cp keys folder/first
		cp keys folder/second
		printf '0 1\n1 1\n' | hashloom social balance --nodes nodes --loads - --assignment groups --table table
		hashloom filter build -o out.filter nodes
		hashloom similar index out.index folder
		hashloom delta signature keys -o signature
		hashloom delta create signature nodes -o delta`, keyLines)
	testenv.OK(t, finish(cmd, cmd.Run()))
	return dir
}

func shell(dir, script, stdin string) *exec.Cmd {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "TMPDIR="+dir, "GORACE=atexit_sleep_ms=0")
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), new(strings.Builder)
	return cmd
}

// finish adds the command's messages to its error.
func finish(cmd *exec.Cmd, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %s", err, cmd.Stderr)
}

func snapshot(t *testing.T, dir string) map[string]string {
	files, root := map[string]string{}, os.DirFS(dir)
	testenv.OK(t, fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		if files[path] = "folder"; err == nil && !entry.IsDir() {
			files[path] = fmt.Sprintf("%x", sha256.Sum256(testenv.Must(fs.ReadFile(root, path))))
		}
		return err
	}))
	return files
}

func closedPipe(t *testing.T, cmd *exec.Cmd) {
	reader, writer, err := os.Pipe()
	testenv.OK(t, err)
	testenv.OK(t, reader.Close())
	cmd.Stdout = writer
	testenv.Equal(t, "ending", fmt.Sprint(finish(cmd, cmd.Run())), "exit status 141: ")
	testenv.OK(t, writer.Close())
}

func fullDevice(t *testing.T, cmd *exec.Cmd) {
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Skip("this test needs /dev/full")
	}
	cmd.Stdout = full
	testenv.ErrorHas(t, finish(cmd, cmd.Run()), "exit status 1: hashloom: ", "standard output: no space left")
	testenv.OK(t, full.Close())
}

func interrupt(t *testing.T, cmd *exec.Cmd, lines string, s syscall.Signal) {
	cmd.Stdin = nil
	stdin := testenv.Must(cmd.StdinPipe())
	testenv.OK(t, cmd.Start())
	// A pipe holds less than this, so the command is at work when the write returns. It
	// cannot finish, because the pipe stays open.
	const moreThanAPipe = 1<<20 + 1<<16
	testenv.Must(io.WriteString(stdin, strings.Repeat(lines, moreThanAPipe/len(lines))))
	testenv.OK(t, cmd.Process.Signal(s))
	testenv.Equal(t, "ending", fmt.Sprint(finish(cmd, cmd.Wait())), fmt.Sprintf("exit status %d: ", 128+s))
}
