package growthbench

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/hashloom/hashloom/bench/harness"
)

// A family is commands that share inputs. Each may read what those before it wrote.
type family struct {
	unit         string
	small, large int
	write        func(dir folder, n int)
	commands     []string
}

var families = []family{
	{"keys", 1000, 1e6, writeKeys, []string{
		"place locate --nodes nodes --keys keys",
		"place locate --nodes nodes --keys keys --replicas 3",
		"place locate --nodes nodes --keys traffic.csv",
		"place split --nodes nodes --dir parts keys",
		"place split --nodes nodes --dir rows traffic.csv",
		"place stats --nodes nodes --keys traffic.csv",
		"place plan --from nodes --to more --keys keys --moved-keys moved",
		"place compare --nodes nodes --keys traffic.csv",
		"filter build -o bloom keys",
		"filter build -o fuse --kind fuse keys",
		"filter build -o scalable --kind scalable keys",
		"filter check bloom keys",
		"filter check fuse keys",
		"filter check scalable keys",
		"filter add --print-new scalable traffic.csv",
		"filter merge -o merged bloom bloom",
		"filter info bloom",
		"uniq keys",
		"uniq --approximate --capacity 1e7 keys",
	}},
	{"nodes", 10, 1000, writeNodes, []string{
		"place stats --nodes nodes",
		"place plan --from nodes --to more",
		"place plan --from nodes --to more --replicas 3",
		"place plan --from nodes --to more --algorithm ketama --to-algorithm slots",
		"place plan --from nodes --to more --algorithm rendezvous",
		"place compare --nodes nodes --html page.html",
	}},
	{"bytes", 100e3, 50e6, writeLogs, []string{
		"search --patterns patterns old",
		"chunk list old",
		"chunk report old new",
		"chunk common old new",
		"delta signature old -o signature",
		"delta create signature new -o delta",
		"delta apply old delta -o patched",
	}},
	{"patterns", 100, 100e3, writePatterns, []string{"search --patterns patterns log"}},
	{"documents", 100, 50e3, writeDocuments, []string{
		"similar pairs documents.jsonl",
		"similar pairs --method simhash documents.jsonl",
		"similar dedup -o kept.jsonl documents.jsonl",
		"similar dedup -o kept.csv documents.csv",
		"similar dedup -o kept.parquet documents.parquet",
		"similar stage sketch < numbered",
		"similar index index documents.jsonl",
		"similar query index documents.jsonl",
		"similar query --add-new index one.jsonl",
	}},
	{"points", 1000, 500e3, writePoints, []string{
		"geo encode points.csv",
		"geo encode --cell s2 points.csv",
		"geo decode --box < hashes",
		"geo near --points points.csv --at 48.85,2.35 --radius 500km",
		"geo near --points points.csv --queries points.csv --count 1",
	}},
	{"ranges", 10, 10e3, func(folder, int) {}, []string{
		"geo cover --at 48.85,2.35 --radius 100km --max-ranges N",
		"geo cover --at 48.85,2.35 --radius 100km --max-ranges N --geojson",
	}},
	{"edges", 1000, 500e3, writeGraphs, []string{
		"social partition --groups 32 --objective cut edges",
		"social partition --groups 32 -o groups edges",
		"social partition --groups 40 --previous groups edges",
		"social partition --groups 32 --format pairs reads",
		"social score --assignment groups edges",
		"social loads --assignment groups -o loads edges",
		"social balance --nodes nodes --loads loads --assignment groups --table table",
		"social locate --table table --keys people",
	}},
}

const commandTable = "| command | input | small | large | 10x | growth | peak memory: large | 10x |\n|---|---|--:|--:|--:|--:|--:|--:|"

// Commands times whole processes, by the clock, on all cores.
func Commands(s *harness.Suite) {
	hashloom := s.Hashloom()
	for _, f := range families {
		last := len(f.commands)
		for last > 0 && !s.Wants(f.commands[last-1]+", "+f.unit) {
			last--
		}
		if last == 0 {
			continue
		}
		sizes := sizes(s, f.small, f.large)
		times, peaks := make([][3]float64, last), make([][3]float64, last)
		for size, n := range sizes {
			dir := folder(s.Folder())
			f.write(dir, n)
			for i, line := range f.commands[:last] {
				times[i][size], peaks[i][size] = dir.run(hashloom, strings.ReplaceAll(line, " N", fmt.Sprint(" ", n)))
			}
			harness.Check(os.RemoveAll(string(dir)))
		}
		for i, t := range times {
			s.Row(commandTable, "`"+f.commands[i]+"`", labels(sizes, f.unit),
				harness.Nanoseconds(t[0]), harness.Nanoseconds(t[1]), harness.Nanoseconds(t[2]), harness.Times(t[2]/t[1]),
				harness.MB(peaks[i][1]), harness.MB(peaks[i][2]))
		}
	}
}

type folder string

// run returns the nanoseconds and peak memory of one run.
func (dir folder) run(program, line string) (ns, bytesHeld float64) {
	var messages bytes.Buffer
	defer func() {
		if failure := recover(); failure != nil {
			panic(fmt.Sprint(line, ": ", failure, "\n", &messages))
		}
	}()
	args, stdin, redirected := strings.Cut(line, " < ")
	command := exec.Command(program, strings.Fields(args)...)
	command.Dir, command.Stderr = string(dir), &messages
	if redirected {
		command.Stdin = bytes.NewReader(harness.Must(os.ReadFile(filepath.Join(string(dir), stdin))))
	}
	start := time.Now()
	harness.Check(command.Start())
	bytesHeld = harness.PeakMemoryOf(command)
	return float64(time.Since(start)), bytesHeld
}

// lines writes a file, and syncs it so that no command pays for that.
func (dir folder) lines(name, header string, n int, line func(i int) string) {
	file := harness.Must(os.Create(filepath.Join(string(dir), name)))
	w := bufio.NewWriter(file)
	w.WriteString(header)
	for i := range n {
		w.WriteString(line(i))
		w.WriteByte('\n')
	}
	harness.Check(w.Flush())
	harness.Check(file.Sync())
	harness.Check(file.Close())
}
