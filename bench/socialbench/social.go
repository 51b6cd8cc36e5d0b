// Package socialbench compares socialhash with METIS and with greedy packing. It takes
// real graphs from the folder that HASHLOOM_GRAPHS names, beside those that it generates.
package socialbench

import (
	"context"
	"fmt"
	"math"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/hashloom/hashloom/bench/harness"
	"github.com/hashloom/hashloom/internal/cli/social/socialfile"
	"github.com/hashloom/hashloom/socialhash"
)

type bench struct {
	*harness.Suite
	hashloom func() string
}

// Social runs the rows.
func Social(s *harness.Suite) {
	b := bench{s, sync.OnceValue(s.Hashloom)}
	public := sync.OnceValue(func() (graphs []graph) {
		for _, path := range realFiles(".txt", ".csv") {
			graphs = append(graphs, readGraph(path))
		}
		return graphs
	})
	generated := sync.OnceValue(func() []graph {
		return []graph{
			communities("tight", s.Size(30_000, 300), 12, 0.05),
			communities("loose", s.Size(10_000, 300), 30, 0.3),
			triangles("triangles", s.Size(20_000, 300), 6),
		}
	})
	b.againstMETIS("real graphs", public, 0.90)
	b.againstMETIS("generated graphs", generated, 0.94)
	b.large()
	b.log()
	b.adapt("real graphs", public)
	b.adapt("generated graphs", generated)
	b.day()
	b.lookup()
}

func ratio(x float64) string { return strconv.FormatFloat(x, 'f', 3, 64) + "x" }

func figure(x float64) string { return strconv.FormatFloat(x, 'f', 3, 64) }

func geometricMean(values []float64) float64 {
	var sum float64
	for _, x := range values {
		sum += math.Log(x)
	}
	return math.Exp(sum / float64(len(values)))
}

func read(path string) *socialhash.Workload {
	return harness.Must(socialfile.Reader{}.Read(context.Background(), path))
}

// A contender is a process that partitions a METIS file and writes the result to a file.
type contender struct {
	command []string
	result  func() *socialhash.Assignment
}

func (b bench) ours(path, objective string, k, seed, threads int) contender {
	return contender{
		// Like gpmetis, it writes its file without syncing it.
		[]string{b.hashloom(), "social", "partition", "--objective", objective, "--groups", strconv.Itoa(k),
			"--seed", strconv.Itoa(seed), "--threads", strconv.Itoa(threads), path},
		func() *socialhash.Assignment { return harness.Must(socialfile.ReadAssignment(path + ".out")) },
	}
}

func metis(path string, k, seed int) contender {
	return contender{
		[]string{"gpmetis", "-ufactor=30", "-seed=" + strconv.Itoa(seed), path, strconv.Itoa(k)},
		func() *socialhash.Assignment {
			a := new(socialhash.Assignment)
			for v, group := range strings.Fields(string(harness.Must(os.ReadFile(fmt.Sprintf("%s.part.%d", path, k))))) {
				harness.Check(a.Add(strconv.Itoa(v+1), harness.Must(strconv.Atoi(group))))
			}
			return a
		},
	}
}

// An outcome is the figures of one run.
type outcome struct {
	socialhash.Score
	time, memory float64
}

func (c contender) run(path string, w *socialhash.Workload, watchMemory bool) (o outcome) {
	out := harness.Must(os.Create(path + ".out"))
	process := exec.Command(c.command[0], c.command[1:]...)
	process.Stdout, process.Stderr = out, os.Stderr
	start := time.Now()
	if harness.Check(process.Start()); watchMemory {
		o.memory = harness.PeakMemoryOf(process)
	} else {
		harness.Check(process.Wait())
	}
	o.time = float64(time.Since(start))
	harness.Check(out.Close())
	o.Score = w.Score(c.result())
	return o
}

func (b bench) groupCounts() []int { return []int{2, 8, 32, 128}[:b.Size(4, 2)] }

// A series has a figure for each case.
type series map[string][]float64

func (s series) add(name string, x float64) { s[name] = append(s[name], x) }

func (s series) mean(name string) float64 { return geometricMean(s[name]) }

func (b bench) againstMETIS(name string, graphs func() []graph, fanoutTarget float64) {
	for _, objective := range []string{"cut", "fanout"} {
		row := objective + ", " + name
		if !b.Wants(row) || len(graphs()) == 0 {
			continue
		}
		s := series{}
		for _, g := range graphs() {
			b.compare(s, g, objective)
		}
		if objective == "cut" {
			b.Compare(row+": time", harness.Nanoseconds, s.mean("time"), "gpmetis", s.mean("their time"), 2)
			b.AtMost(row+": cut over METIS's", ratio, s.mean("cut"), 0.97)
			b.AtMost(row+": the worst case", ratio, slices.Max(s["cut"]), 1.10)
			continue
		}
		b.Compare(row+": time", harness.Nanoseconds, s.mean("time"), "gpmetis", s.mean("their time"), 0.5)
		b.AtMost(row+": fanout over METIS's", ratio, s.mean("fanout"), fanoutTarget)
		b.AtMost(row+": over plain hashing's, from k = 8", ratio, s.mean("hashed"), 0.5)
		b.Figure(row+": over plain hashing's, the worst case", ratio, slices.Max(s["hashed"]))
	}
}

func (b bench) compare(s series, g graph, objective string) {
	path := b.File(g.name+".graph", g.metis())
	w := read(path)
	for _, k := range b.groupCounts() {
		hashed := w.Score(w.Hashed(k)).Fanout
		for seed := 1; seed <= b.Size(3, 1); seed++ {
			ours, theirs := b.ours(path, objective, k, seed, 1).run(path, w, false), metis(path, k, seed).run(path, w, false)
			s.add("time", ours.time)
			s.add("their time", theirs.time)
			s.add("cut", float64(ours.Cut)/float64(theirs.Cut))
			s.add("fanout", ours.Fanout/theirs.Fanout)
			if k >= 8 {
				s.add("hashed", ours.Fanout/hashed)
			}
		}
	}
}

func (b bench) large() {
	var path string
	workload := sync.OnceValue(func() *socialhash.Workload {
		path = b.File("large.graph", communities("large", b.Size(1_000_000, 500), 24.5, 0.2).metis())
		return read(path)
	})
	for _, k := range b.groupCounts() {
		row := fmt.Sprintf("10M edges, k = %d", k)
		if !b.Wants(row) {
			continue
		}
		w := workload()
		one, two := b.ours(path, "cut", k, 1, 1).run(path, w, true), b.ours(path, "cut", k, 1, 2).run(path, w, false)
		theirs := metis(path, k, 1).run(path, w, true)
		b.Figure(row+": edges", harness.Count, float64(w.Edges()))
		b.Compare(row+": cut, time", harness.Nanoseconds, one.time, "gpmetis", theirs.time, 2.5)
		b.Compare(row+": cut, memory", harness.MB, one.memory, "gpmetis", theirs.memory, 3)
		b.Compare(row+": cut, two threads", harness.Nanoseconds, two.time, "one thread", one.time, 1.5)
		b.Figure(row+": cut over METIS's", ratio, float64(one.Cut)/float64(theirs.Cut))
		fanout := b.ours(path, "fanout", k, 1, 1).run(path, w, false)
		b.Compare(row+": fanout, time", harness.Nanoseconds, fanout.time, "gpmetis", theirs.time, 0.5)
		b.Figure(row+": fanout over METIS's", ratio, fanout.Fanout/theirs.Fanout)
	}
}

func (b bench) log() {
	if !b.Wants("logs") {
		return
	}
	for _, source := range append(realFiles(".hgr"), b.File("generated.hgr", generatedLog(b.Size(100_000, 300)))) {
		row, w, s := "logs, "+nameOf(source)+", k = 32", read(source), series{}
		for seed := range uint64(b.Size(3, 1)) {
			start := time.Now()
			a := partition(w, socialhash.Config{Groups: 32, Seed: seed + 1})
			s.add("time", float64(time.Since(start)))
			s.add("fanout", w.Score(a).Fanout)
		}
		if nameOf(source) == "ibm10" {
			b.AtMost(row+": fanout", figure, s.mean("fanout"), 1.21)
		}
		b.Compare(row+": fanout", figure, s.mean("fanout"), "plain hashing", w.Score(w.Hashed(32)).Fanout, 2)
		b.Figure(row+": time of Partition", harness.Nanoseconds, s.mean("time"))
	}
}

func partition(w *socialhash.Workload, config socialhash.Config) *socialhash.Assignment {
	return harness.Must(socialhash.Partition(context.Background(), w, config))
}
