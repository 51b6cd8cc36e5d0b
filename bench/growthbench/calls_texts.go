package growthbench

import (
	"io"
	"strconv"
	"strings"

	"github.com/hashloom/hashloom/bench/harness"
	"github.com/hashloom/hashloom/minhash"
	"github.com/hashloom/hashloom/neardup"
	"github.com/hashloom/hashloom/shingle"
	"github.com/hashloom/hashloom/simhash"
)

func shingles(t *timer, n int) {
	text := strings.Join(list(n/400+1, document), "\n")
	accented := strings.NewReplacer("a", "á", "k", "К", "o", "ö").Replace(text)
	shingler := harness.Must(shingle.New(shingle.Config{}))
	var hashes []uint64
	var set shingle.Set
	t.whole("Append, accented and Cyrillic", func() { hashes = shingler.Append(hashes[:0], accented) })
	t.whole("Append", func() { hashes = shingler.Append(hashes[:0], text) })
	t.whole("Set.Reset", func() { set.Reset(hashes) })
	t.whole("Set.Jaccard", func() { set.Jaccard(set.Members(), 0.8) })
}

func features(n, width int) [][]uint64 {
	shingler := harness.Must(shingle.New(shingle.Config{Width: width}))
	return list(n, func(i int) []uint64 { return shingler.Append(nil, document(i)) })
}

func minHashes(t *timer, n int) {
	sets, signatures := features(n, 5), make([]minhash.Signature, n)
	hasher, datasketch := harness.Must(minhash.New(minhash.Config{})), harness.Must(minhash.NewDatasketch(128, 1))
	vector := list(100, func(i int) minhash.Entry { return minhash.Entry{Feature: scatter(i), Weight: float64(1 + i%7)} })
	items := list(100, key)
	var scratch minhash.Signature
	t.each("Hasher.Sign", n, func(i int) { signatures[i] = hasher.Sign(nil, sets[i]) })
	t.whole("Hasher.SignWeighted, 100 entries", func() { scratch = harness.Must(hasher.SignWeighted(scratch, vector)) })
	t.whole("Datasketch.Sign, 100 items", func() { scratch = datasketch.Sign(scratch, items) })
	t.over("Signature.Jaccard", n, func(i int) { signatures[0].Jaccard(signatures[i]) })
	t.over("Signature.Merge", n, func(i int) { scratch.Merge(signatures[i]) })

	index := harness.Must(minhash.NewIndex[int](minhash.IndexConfig{}))
	var matches []minhash.Match[int]
	t.each("Index.Insert", n, func(i int) { index.Insert(i, signatures[i]) })
	t.over("Index.Query", n, func(i int) { matches = index.Query(matches[:0], signatures[i]) })
	t.each("Index.Delete", n, func(i int) { index.Delete(i) })
	t.each("Index.Insert, copies of one", n, func(i int) { index.Insert(i, signatures[0]) })
	t.each("Index.Delete, copies of one", n, func(i int) { index.Delete(i) })
}

func simHashes(t *timer, n int) {
	words, fingerprints := features(n, 1), make([]simhash.Fingerprint, n)
	var corpus simhash.TFIDF
	var weighted []simhash.Feature
	t.over("Of", n, func(i int) { simhash.Of(words[i]) })
	t.each("TFIDF.Add", n, func(i int) { corpus.Add(words[i]) })
	t.each("TFIDF.Append, Weighted", n, func(i int) {
		weighted = corpus.Append(weighted[:0], words[i])
		fingerprints[i] = simhash.Weighted(weighted)
	})

	var index simhash.Index[int]
	var matches []simhash.Match[int]
	t.each("Index.Insert", n, func(i int) { index.Insert(i, fingerprints[i]) })
	t.over("Index.Within, 3", n, func(i int) { matches = index.Within(matches[:0], fingerprints[i], 3) })
	t.each("Index.Delete", n, func(i int) { index.Delete(i) })
	t.each("Index.Insert, copies of one", n, func(i int) { index.Insert(i, fingerprints[0]) })
	t.each("Index.Delete, copies of one", n, func(i int) { index.Delete(i) })
}

func nearDuplicates(t *timer, n int) {
	texts, ignore := list(n, document), func(neardup.Pair) error { return nil }
	corpus := harness.Must(neardup.NewCorpus(neardup.Config{}))
	defer corpus.Close()
	t.each("Corpus.Add", n, func(i int) { harness.Check(corpus.Add(texts[i])) })
	t.whole("Corpus.Pairs", func() { harness.Check(corpus.Pairs(ctx, ignore)) })
	t.whole("Corpus.Dedup", func() { harness.Must(corpus.Dedup(ctx, ignore)) })

	index := harness.Must(neardup.NewIndex(neardup.IndexConfig{}))
	var matches []neardup.Match
	t.each("Index.Add", n, func(i int) { harness.Must(index.Add(strconv.Itoa(i), texts[i])) })
	t.each("Index.Query, the first after those", 1, func(int) { index.Query(nil, texts[0]) })
	t.over("Index.Query", n, func(i int) { matches = index.Query(matches[:0], texts[i]) })
	t.whole("Index.WriteTo", func() { harness.Must(index.WriteTo(io.Discard)) })
}
