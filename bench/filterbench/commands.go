package filterbench

import (
	"bytes"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"time"

	"github.com/hashloom/hashloom/bench/harness"
	"github.com/hashloom/hashloom/filter"
)

func uniq(s *harness.Suite) {
	const row = "uniq, 2M lines"
	if !s.Wants(row) {
		return
	}
	var text []byte
	n, random := s.Size(2_000_000, 100), rand.New(rand.NewPCG(1, 2))
	for range n {
		text = append(appendURL(text, random.IntN(n)), '\n')
	}
	lines, hashloom := s.File("lines", text), s.Hashloom()
	output := func(program string, args ...string) []byte {
		return harness.Must(exec.Command(program, args...).Output())
	}
	if !bytes.Equal(output(hashloom, "uniq", lines), output("awk", "!s[$0]++", lines)) {
		panic("uniq and awk differ")
	}
	process := func(program string, args ...string) func() {
		return func() { harness.Process(program, args...)(1) }
	}
	times := inTurn(s.Size(3, 1), 1, process(hashloom, "uniq", lines), process("env", "LC_ALL=C", "sort", "-u", "-S", "1G", lines),
		process("awk", "!s[$0]++", lines), process(hashloom, "uniq", "--approximate", "--capacity", strconv.Itoa(n), lines))
	s.Compare(row, harness.Nanoseconds, times[0], "sort -u", times[1], 2)
	s.Compare(row, harness.Nanoseconds, times[0], "awk", times[2], 6)
	s.Figure(row+", --approximate", harness.Nanoseconds, times[3])
}

// billion pipes URLs into the command, with no capacity given. It needs 10 GB of disk.
func billion(s *harness.Suite) {
	const row = "filter build, 1e9 URLs from a pipe"
	if !s.Wants(row) {
		return
	}
	n, path := s.Size(1_000_000_000, 1000), s.File("urls.filter", nil)
	build := exec.Command(s.Hashloom(), "filter", "build", "-o", path)
	build.Stderr = os.Stderr
	stdin := harness.Must(build.StdinPipe())
	start := time.Now()
	harness.Check(build.Start())
	go func() {
		var text []byte
		for i := range n {
			if text = append(appendURL(text, i), '\n'); len(text) > 60<<10 || i == n-1 {
				harness.Must(stdin.Write(text))
				text = text[:0]
			}
		}
		harness.Check(stdin.Close())
	}()
	peak := harness.PeakMemoryOf(build)
	s.Figure(row, harness.Nanoseconds, float64(time.Since(start)))
	s.AtMost(row+": memory", harness.MB, peak, 1.5e9)
	s.AtMost(row+": file", harness.MB, float64(harness.Must(os.Stat(path)).Size()), 1.3e9)

	start = time.Now()
	file := harness.Must(filter.Open(path))
	s.Figure(row+": opening the file", harness.Nanoseconds, float64(time.Since(start)))
	sample := n / 50
	s.AtMost(row+": measured rate", harness.Percent, float64(countFound(file, n, sample))/float64(sample), 0.011)
	s.AtMost(row+": keys lost of the last 20M", harness.Count, float64(sample-countFound(file, n-sample, sample)), 0)
	harness.Check(file.Close())
}
