package similarbench

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"time"

	mfonda "github.com/mfonda/simhash"

	"github.com/hashloom/hashloom/bench/harness"
	"github.com/hashloom/hashloom/internal/spool"
	"github.com/hashloom/hashloom/internal/view"
	"github.com/hashloom/hashloom/minhash"
	"github.com/hashloom/hashloom/shingle"
	"github.com/hashloom/hashloom/simhash"
)

// sketches times a sample of about 2 MB, spread over the corpus and held in one
// buffer, as a block of a file is.
func (b *bench) sketches(c corpus) {
	sample := sync.OnceValue(func() *spool.Items {
		texts, size, sample := c.texts(), 0, new(spool.Items)
		for _, text := range texts {
			size += len(text)
		}
		for i := 0; i < len(texts); i += max(1, size/2e6) {
			sample.Add(view.Bytes(texts[i]))
		}
		return sample
	})
	over := func(sketch func(text string) int) func() harness.Loop {
		return func() harness.Loop {
			texts := sample()
			return harness.Repeat(func() {
				for i := range texts.Len() {
					harness.Sink += sketch(view.String(texts.At(i)))
				}
			})
		}
	}
	var (
		hashes    []uint64
		signature minhash.Signature
		t         tokenizer
	)
	shingler, hasher := harness.Must(shingle.New(shingle.Config{})), harness.Must(minhash.New(minhash.Config{}))
	b.Race("text to signature, "+c.name, over(func(text string) int {
		hashes = shingler.Append(hashes[:0], text)
		signature = hasher.Sign(signature, hashes)
		return int(signature[0])
	}), harness.Peer{Name: "dgryski/go-minhash", Target: c.target, Loop: over(func(text string) int { return int(t.sign(text)[0]) })})
	if c.name == "zh" {
		return // the peer finds no words in Chinese
	}
	words := harness.Must(shingle.New(shingle.Config{Width: 1}))
	b.Race("text to SimHash, "+c.name, over(func(text string) int {
		hashes = words.Append(hashes[:0], text)
		return int(simhash.Of(hashes))
	}), harness.Peer{Name: "mfonda/simhash", Target: 50, Loop: over(func(text string) int {
		return int(mfonda.Simhash(mfonda.NewWordFeatureSet(view.Bytes(text))))
	})})
}

func (b *bench) pairs(c corpus, flags ...string) *exec.Cmd {
	return exec.Command(b.hashloom(), append([]string{"similar", "pairs", c.path()}, flags...)...)
}

func (b *bench) wholeRun(c corpus) {
	row := "JSONL to pairs, CPU time, " + c.name
	if !b.Wants(row) {
		return
	}
	var times []float64
	for range 5 {
		_, cpuTime := run(b.pairs(c))
		times = append(times, cpuTime)
	}
	ours := harness.Median(times)

	threads := runtime.GOMAXPROCS(1) // which makes the clock's time that of the CPU
	runtime.GC()
	start := time.Now()
	harness.Sink += len(goPeerPairs(c.path()))
	b.Compare(row, harness.Nanoseconds, ours, "dgryski with ekzhu", float64(time.Since(start)), 5)
	runtime.GOMAXPROCS(threads)

	if peer := b.datasketch("pairs", c.path()); peer != nil {
		_, theirs := run(peer)
		b.Compare(row, harness.Nanoseconds, ours, "datasketch", theirs, 25)
	}
}

func listed(command *exec.Cmd) map[pair]bool {
	output, _ := run(command)
	pairs := map[pair]bool{}
	for line := range strings.Lines(string(output)) {
		var p pair
		harness.Must(fmt.Sscan(line, &p.earlier, &p.later))
		pairs[p] = true
	}
	return pairs
}

func (b *bench) quality(c corpus) {
	row := "pairs, " + c.name
	if !b.Wants("quality of " + row) {
		return
	}
	truth := truePairs(numberShingles(c.texts()))
	faults := func(found map[pair]bool) (wrong, missed float64) {
		right := 0
		for p := range found {
			if truth[p] {
				right++
			}
		}
		return float64(len(found)-right) / float64(max(1, len(found))), float64(len(truth)-right) / float64(len(truth))
	}
	b.Figure("true "+row, harness.Count, float64(len(truth)))
	wrong, missed := faults(listed(b.pairs(c)))
	b.AtMost("false "+row, harness.Percent, wrong, 0)
	b.AtMost("missed "+row, harness.Percent, missed, 0.005)
	wrong, missed = faults(listed(b.pairs(c, "--method", "simhash")))
	b.AtMost("false "+row+", by SimHash", harness.Percent, wrong, 0)
	b.Figure("missed "+row+", by SimHash", harness.Percent, missed)
}

func (b *bench) scale() {
	for _, size := range []struct {
		name      string
		documents int
		next      func() []byte
	}{
		{"1M short texts", 1e6, shortTexts()},
		{"10M short texts", 10e6, shortTexts()},
		{"100,000 copies", 100e3, pages(0)},
		{"10,000 near copies", 10e3, pages(2)},
		{"100,000 near copies", 100e3, pages(2)},
		{"10,000 borderline copies", 10e3, pages(5)},
		{"100,000 borderline copies", 100e3, pages(5)},
	} {
		row := "dedup of " + size.name
		if !b.Wants(row) {
			continue
		}
		path := b.File("scale.jsonl", nil)
		file := harness.Must(os.Create(path))
		w := bufio.NewWriterSize(file, 1<<20)
		for id := range b.Size(size.documents, 100) {
			fmt.Fprintf(w, "{\"id\":%d,\"text\":\"%s\"}\n", id, size.next())
		}
		harness.Check(w.Flush())
		harness.Check(file.Close())
		hashloom := b.hashloom()
		start := time.Now()
		peak := harness.PeakMemory(hashloom, "similar", "dedup", "--memory", "2GB", "-o", path+".out", path)
		b.Figure(row, harness.Nanoseconds, float64(time.Since(start)))
		b.AtMost(row+", peak memory", harness.MB, peak, 2e9)
	}
}
