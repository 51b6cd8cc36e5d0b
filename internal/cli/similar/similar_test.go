package similar_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/hashloom/hashloom/internal/cli/clitest"
	"github.com/hashloom/hashloom/internal/testenv"
	"github.com/hashloom/hashloom/neardup"
)

func TestMain(m *testing.M) { clitest.Main(m) }

func TestScripts(t *testing.T) { clitest.Run(t) }

func similar(args ...string) *exec.Cmd {
	cmd := exec.Command("hashloom", append([]string{"similar"}, args...)...)
	cmd.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	return cmd
}

func says(t *testing.T, cmd *exec.Cmd, code int, want string) {
	t.Helper()
	if output, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != code || !strings.Contains(string(output), want) {
		t.Fatalf("exit code %d and %q, want %d and %q", cmd.ProcessState.ExitCode(), output, code, want)
	}
}

func TestParquet(t *testing.T) {
	type row struct {
		Tags []string `parquet:"tags,list"`
		Text *string  `parquet:"text,zstd"`
		ID   int64    `parquet:"id"`
	}
	var rows, want []row
	for i := range 3000 {
		rows = append(rows, row{[]string{"x", fmt.Sprint(i)}, new(fmt.Sprint("text ", i/2)), int64(i)})
		if i == 2998 {
			rows[i].Text = nil
		}
		if i%2 == 0 || i == 2999 {
			want = append(want, rows[i])
		}
	}
	in, out := filepath.Join(t.TempDir(), "in.parquet"), filepath.Join(t.TempDir(), "out.parquet")
	testenv.OK(t, parquet.WriteFile(in, rows, parquet.MaxRowsPerRowGroup(700), parquet.PageBufferSize(1000), parquet.KeyValueMetadata("k", "v")))
	says(t, similar("dedup", "-o", out, in), 1, `in.parquet: row 2999: the column "text" is null`)
	says(t, similar("pairs", "--text-field", "tags", in), 1, `no column "tags" of strings`)
	says(t, similar("dedup", "--keep-bad", "--removed", "-", "-o", out, in), 0, "2997\t2996\t1.0000\n")
	testenv.Equal(t, "rows", testenv.Must(parquet.ReadFile[row](out)), want)

	data := testenv.Must(os.ReadFile(out))
	file := testenv.Must(parquet.OpenFile(bytes.NewReader(data), int64(len(data))))
	value, _ := file.Lookup("k")
	testenv.Equal(t, "metadata", value, "v")
	testenv.Equal(t, "compression", file.Metadata().RowGroups[0].Columns[1].MetaData.Codec.String(), "ZSTD")
	says(t, similar("pairs", testenv.File(t, "cut.parquet", string(data[:len(data)/2]))), 1, "cut.parquet: cannot be read as Parquet")
}

func TestIndexSurvivesAKillWhileItIsWritten(t *testing.T) {
	var lines strings.Builder
	for i := range 20_000 {
		fmt.Fprintln(&lines, "line", i)
	}
	many, dir := testenv.File(t, "many.txt", lines.String()), t.TempDir()
	path := filepath.Join(dir, "index")
	says(t, similar("index", path, testenv.File(t, "one.txt", "the first")), 0, "has 1")

	add, ended := similar("index", path, many), make(chan error, 1)
	testenv.OK(t, add.Start())
	go func() { ended <- add.Wait() }()
	for len(ended) == 0 {
		if len(testenv.Must(filepath.Glob(filepath.Join(dir, ".hashloom-*")))) > 0 {
			_ = add.Process.Kill()
		}
	}
	ix := testenv.Must(neardup.OpenIndex(path))
	testenv.Equal(t, "all or none", ix.Len() == 1 || ix.Len() == 20_001, true)
	testenv.Equal(t, "matches", len(ix.Query(nil, "the first")), 1)
	testenv.OK(t, ix.Close())
	says(t, similar("index", path, many), 0, "has 20001")
}
