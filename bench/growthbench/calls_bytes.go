package growthbench

import (
	"bytes"
	"io"

	"github.com/hashloom/hashloom/bench/harness"
	"github.com/hashloom/hashloom/chunk"
	"github.com/hashloom/hashloom/delta"
	"github.com/hashloom/hashloom/rolling"
)

func rollingHashes(t *timer, n int) {
	text, hashes := logFile(n, false)[:n], make([]uint64, n)
	window := func(name string, roll func(byte) uint64, batch func([]byte, []uint64)) {
		t.over(name+".Roll", n, func(i int) { roll(text[i]) })
		t.whole(name+".RollBatch", func() { batch(text, hashes) })
	}
	polynomial, buzhash := harness.Must(rolling.NewPolynomial(rolling.PolynomialConfig{})), harness.Must(rolling.NewBuzhash(rolling.BuzhashConfig{}))
	gear := rolling.NewGear(nil)
	clear(hashes) // so that its pages are there
	window("Polynomial", polynomial.Roll, polynomial.RollBatch)
	window("Buzhash", buzhash.Roll, buzhash.RollBatch)
	window("Gear", gear.Roll, gear.RollBatch)

	var prefixes *rolling.Prefixes
	t.whole("NewPrefixes", func() { prefixes = harness.Must(rolling.NewPrefixes(text, rolling.PrefixesConfig{})) })
	t.over("Prefixes.Hash", n, func(i int) { prefixes.Hash(i/2, i) })

	var matcher *rolling.Matcher
	patterns := list(n/1000, pattern)
	t.whole("NewMatcher, a pattern for each kB", func() { matcher = harness.Must(rolling.NewMatcher(patterns)) })
	t.whole("Matcher.All", func() { drain(matcher.All(text)) })
	t.whole("Matcher.Lines", func() { drain(matcher.Lines(text)) })
	t.whole("Matcher.Read", func() { drain2(matcher.Read(ctx, bytes.NewReader(text))) })
}

func chunks(t *timer, n int) {
	old, updated, chunker := logFile(n, false), logFile(n, true), harness.Must(chunk.New(chunk.Config{}))
	t.whole("Split", func() { drain(chunker.Split(old)) })
	t.whole("Read", func() { drain2(chunker.Read(ctx, bytes.NewReader(old))) })
	t.whole("List", func() { harness.Check(chunker.List(ctx, bytes.NewReader(old), func(chunk.Entry) error { return nil })) })
	t.whole("Common", func() { harness.Must(chunker.Common(ctx, bytes.NewReader(old), bytes.NewReader(updated))) })
	t.whole("Survey, in files of 5 kB", func() {
		harness.Must(chunker.Survey(ctx, func(yield func(io.Reader, error) bool) {
			for i := 0; i+5000 <= n && yield(bytes.NewReader(old[i/15000*5000:][:5000]), nil); {
				i += 5000
			}
		}))
	})
}

func deltas(t *timer, n int) {
	old, updated := logFile(n, false), logFile(n, true)
	var signed, changes bytes.Buffer
	var signature *delta.Signature
	t.whole("Sign", func() {
		signed.Reset()
		harness.Check(delta.Sign(ctx, &signed, bytes.NewReader(old), delta.Config{FileSize: int64(n)}))
	})
	t.whole("ReadSignature", func() { signature = harness.Must(delta.ReadSignature(bytes.NewReader(signed.Bytes()))) })
	t.whole("Create", func() {
		changes.Reset()
		harness.Check(delta.Create(ctx, &changes, signature, bytes.NewReader(updated)))
	})
	t.whole("Apply", func() {
		harness.Must(delta.Apply(ctx, io.Discard, bytes.NewReader(old), bytes.NewReader(changes.Bytes())))
	})
}
