package rollingbench

import (
	"os"
	"slices"
	"sync"

	"github.com/hashloom/hashloom/bench/harness"
)

func (b *bench) deltas() {
	random := func(name string, seed byte) func() string {
		return sync.OnceValue(func() string { return b.File(name, b.random(seed)) })
	}
	for _, p := range []pair{b.small, b.large, {"unrelated", random("unrelated-old", 1), random("unrelated-new", 2)}} {
		b.deltaTimes(p)
	}
	b.deltaBytes(b.small, 0.91)
	b.deltaBytes(b.large, 3)
	if row := "delta memory, large pair, "; b.Wants(row) {
		signature, delta, out := b.File("signature", nil), b.File("delta", nil), b.File("out", nil)
		for _, args := range [][]string{
			{"signature", b.large.old(), "-o", signature},
			{"create", signature, b.large.new(), "-o", delta},
			{"apply", b.large.old(), delta, "-o", out},
		} {
			b.Figure(row+args[0], harness.MB, harness.PeakMemory(b.hashloom(), append([]string{"delta"}, args...)...))
		}
	}
}

// deltaTimes races whole processes, with blocks of 2 KiB and sums of 8 bytes.
func (b *bench) deltaTimes(p pair) {
	out := b.File("out", nil)
	signature := sync.OnceValue(func() string {
		path := b.File("signature", nil)
		harness.Process("rdiff", "-f", "-b2048", "-S8", "signature", p.old(), path)(1)
		return path
	})
	delta := sync.OnceValue(func() string {
		path := b.File("delta", nil)
		harness.Process(b.hashloom(), "delta", "create", signature(), p.new(), "-o", path)(1)
		return path
	})
	for _, step := range []struct {
		ours, theirs []string
		target       float64
		inputs       func() []string
	}{
		{[]string{"signature", "--block-size=2048", "--sum-size=8"}, []string{"-b2048", "-S8", "signature"}, 4, func() []string { return []string{p.old()} }},
		{[]string{"create"}, []string{"delta"}, 4, func() []string { return []string{signature(), p.new()} }},
		{[]string{"apply"}, []string{"patch"}, 1, func() []string { return []string{p.old(), delta()} }},
	} {
		b.Race("delta "+step.ours[0]+", "+p.name+" pair", func() harness.Loop {
			return harness.Process(b.hashloom(), slices.Concat([]string{"delta"}, step.ours, step.inputs(), []string{"-o", out})...)
		}, harness.Peer{Name: "rdiff, then sync", Target: step.target, Loop: func() harness.Loop {
			rdiff := harness.Process("rdiff", slices.Concat([]string{"-f"}, step.theirs, step.inputs(), []string{out})...)
			flush := harness.Process("sync", out)
			return harness.Repeat(func() { harness.Sink += rdiff(1) + flush(1) })
		}})
	}
}

// deltaBytes compares what crosses the network with default settings.
func (b *bench) deltaBytes(p pair, target float64) {
	row := "delta bytes with the signature, " + p.name + " pair"
	if !b.Wants(row) {
		return
	}
	signature, delta := b.File("signature", nil), b.File("delta", nil)
	sent := func() float64 {
		return float64(harness.Must(os.Stat(signature)).Size() + harness.Must(os.Stat(delta)).Size())
	}
	harness.Process(b.hashloom(), "delta", "signature", p.old(), "-o", signature)(1)
	harness.Process(b.hashloom(), "delta", "create", signature, p.new(), "-o", delta)(1)
	ours := sent()
	harness.Process("rdiff", "-f", "signature", p.old(), signature)(1)
	harness.Process("rdiff", "-f", "delta", signature, p.new(), delta)(1)
	b.Compare(row, harness.MB, ours, "rdiff", sent(), target)
}
