// Package growthbench runs every command and public call on a small input, a large
// one and one ten times as large, to show that time and memory grow no faster than
// the job. Its inputs are unlike those of the other areas, which the code was tuned on.
package growthbench

import (
	"fmt"
	"math/rand/v2"
	"strconv"

	"github.com/hashloom/hashloom/bench/harness"
	"github.com/hashloom/hashloom/geohash"
	"github.com/hashloom/hashloom/internal/mixhash"
	"github.com/hashloom/hashloom/placement"
)

// sizes returns the three sizes of a row.
func sizes(s *harness.Suite, small, large int) [3]int {
	return [3]int{small, s.Size(large, small), s.Size(10*large, small)}
}

// label writes a size as the tables have it.
func label(n int) string {
	switch {
	case n%1e6 == 0:
		return strconv.Itoa(n/1e6) + "M"
	case n%1e3 == 0:
		return strconv.Itoa(n/1e3) + "k"
	}
	return strconv.Itoa(n)
}

func labels(sizes [3]int, unit string) string {
	return fmt.Sprintf("%s, %s, %s %s", label(sizes[0]), label(sizes[1]), label(sizes[2]), unit)
}

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 10)) }

func scatter(i int) uint64 { return mixhash.SplitMix(uint64(i)) }

// key returns a number, an address, a UUID or a long path.
func key(i int) string {
	h := scatter(i)
	switch h % 4 {
	case 0:
		return strconv.Itoa(i)
	case 1:
		return fmt.Sprintf("%s.%d@mail.example", word(h>>50), i)
	case 2:
		return fmt.Sprintf("%08x-%04x-4%03x-a%03x-%012x", h>>32, h>>16&0xffff, h&0xfff, h>>8&0xfff, i)
	}
	return fmt.Sprintf("tenants/%d/buckets/media-%s/objects/2026/%02d/%02d/%016x%016x/thumbnail-%d.webp", h>>56, word(h>>54), h%12+1, h%28+1, h, scatter(^i), i)
}

func list[T any](n int, item func(i int) T) []T {
	items := make([]T, n)
	for i := range items {
		items[i] = item(i)
	}
	return items
}

// node has one of three zones and four weights.
func node(i int) placement.Node {
	return placement.Node{Name: fmt.Sprintf("shard-%d.storage.internal:11211", i), Weight: 1 + i%4, Zone: "zone-" + strconv.Itoa(i%3)}
}

func word(rank uint64) string {
	text := ""
	for ; text == "" || rank > 0; rank /= 60 {
		text += string("bdfgklmnprst"[rank%12]) + string("aeiou"[rank/12%5])
	}
	return text
}

// document has 20 to 200 words with Zipf's frequencies, and one of 50 footers.
// One in five repeats an earlier one with a word added.
func document(i int) string {
	random := seeded(i)
	if i > 0 && i%5 == 0 {
		return document(random.IntN(i)) + " " + word(uint64(i))
	}
	var text []byte
	ranks := rand.NewZipf(random, 1.1, 2, 200_000)
	for range 20 + random.IntN(181) {
		text = append(append(text, word(ranks.Uint64())...), ' ')
	}
	for j := range 12 {
		text = append(append(text, ' '), word(scatter(i%50*12+j)>>50)...)
	}
	return string(text)
}

// point lies on a track of 1,000, whose vehicle stands still for the first 300.
func point(i int) geohash.Point {
	track, step := seeded(i/1000), float64(max(i%1000-300, 0))
	return geohash.Point{
		Lat: 120*track.Float64() - 55 + step*2e-4*track.NormFloat64(),
		Lon: 340*track.Float64() - 170 + step*2e-4*track.NormFloat64(),
	}
}

// edge i joins one of i/10 people to a neighbour or, one time in five, to someone famous.
func edge(i int) (from, to int) {
	from, h := i/10+1, scatter(i)
	if h%5 == 0 {
		return from, int(h>>8%uint64(from)) >> (h >> 60)
	}
	return from, max(0, from-1-int(h>>8%200))
}

// logFile returns about n bytes of a server's log. A later version lacks some
// lines and has others.
func logFile(n int, later bool) []byte {
	text := make([]byte, 0, n+300)
	for i := 0; len(text) < n; i++ {
		h := scatter(i)
		if later && h%2000 == 0 {
			h = scatter(^i)
		}
		text = fmt.Appendf(text, "%d 198.51.100.%d GET /%s %d %d\n", 1767225600+i/50, h>>56, key(int(h>>44)), 200+h%3*102, h>>20&0xffff)
	}
	return text
}
