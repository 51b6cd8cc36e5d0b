// Package filterbench measures packages filter and hashtable, and the commands
// filter and uniq.
package filterbench

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/hashloom/hashloom/bench/harness"
	"github.com/hashloom/hashloom/internal/view"
)

// Filter runs the rows for filters.
func Filter(s *harness.Suite) {
	blooms(s, "50M keys", s.Size(50_000_000, 3000), true)
	blooms(s, "100k keys", s.Size(100_000, 3000), false)
	rates(s)
	fuses(s)
	billion(s)
}

// Hashtable runs the rows for hash tables.
func Hashtable(s *harness.Suite) {
	for _, size := range []struct {
		name string
		n    int
	}{{"1k", 1000}, {"5M", s.Size(5_000_000, 100)}} {
		tables(s, "uint64, "+size.name, size.n, integers)
		tables(s, "string, "+size.name, size.n, urls)
	}
	uniq(s)
}

// appendURL appends the URL of a number: 17 to 80 bytes, all lengths alike.
func appendURL(to []byte, number int) []byte {
	const prefix, longest = "https://", 80
	var random rand.PCG
	random.Seed(uint64(number)*0x9e3779b97f4a7c15, uint64(number))
	start := len(to)
	to = append(slices.Grow(to, longest), prefix...)
	// The first nine characters hold the number, so no two URLs are the same.
	for i := range 9 {
		to = append(to, 'a'+byte(number>>(4*i)&15))
	}
	for end := start + 17 + int(random.Uint64()%64); ; {
		if len(to) >= end {
			return to[:end]
		}
		to = binary.LittleEndian.AppendUint64(to, random.Uint64()&0x0f0f0f0f0f0f0f0f+0x6161616161616161)
	}
}

// urls returns the URLs of count numbers from first on, stored one after another.
func urls(first, count int) []string {
	text, keys := make([]byte, 0, 49*count+1024), make([]string, count)
	for i := range keys {
		start := len(text)
		text = appendURL(text, first+i)
		keys[i] = view.String(text[start:])
	}
	return keys
}

// eachURLs calls visit with the URLs of count numbers from first on, some at a time.
func eachURLs(first, count int, visit func([]string)) {
	const piece = 1 << 14
	for done := 0; done < count; done += piece {
		visit(urls(first+done, min(piece, count-done)))
	}
}

// queries returns URLs of which half are among the first n, in no foreseeable order.
func queries(n int) []string {
	half := min(n, 2_000_000)
	return shuffled(slices.Concat(urls(0, half), urls(n, half)))
}

// shuffled returns the keys in another order, strings as new copies in that order.
func shuffled[K any](keys []K) []K {
	keys = slices.Clone(keys)
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
	if texts, ok := any(keys).([]string); ok {
		rest := strings.Join(texts, "")
		for i, text := range texts {
			texts[i], rest = rest[:len(text)], rest[len(text):]
		}
	}
	return keys
}

const batch = 2000

// inBatches makes a Loop that gives body up to a batch of keys at a time.
func inBatches[K any](keys []K, body func(keys []K, found []bool)) harness.Loop {
	found := make([]bool, batch)
	return harness.Over(keys, func(keys []K) int {
		for piece := range slices.Chunk(keys, batch) {
			body(piece, found)
		}
		return view.Bit[int](found[0])
	})
}
