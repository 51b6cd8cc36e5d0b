package rollingbench

import (
	"slices"
	"sync"

	"github.com/chmduquesne/rollinghash/bozo32"
	"github.com/chmduquesne/rollinghash/buzhash64"
	"github.com/chmduquesne/rollinghash/rabinkarp64"

	"github.com/hashloom/hashloom/bench/harness"
	"github.com/hashloom/hashloom/rolling"
)

// Every contender gives the hash of each window, in batches of this many.
const hashBatch = 16 << 10

func (b *bench) windows() {
	data := sync.OnceValue(func() []byte { return b.random(0)[:b.Size(16<<20, 1<<10)] })
	hashes := make([]uint64, hashBatch)
	batches := func(roll func([]byte, []uint64)) func() harness.Loop {
		return over(data, func(data []byte) int {
			for batch := range slices.Chunk(data, hashBatch) {
				roll(batch, hashes)
			}
			return int(hashes[0])
		})
	}
	window := make([]byte, rolling.DefaultWindow)
	theirBuzhash, theirRabin, theirPolynomial := buzhash64.New(), rabinkarp64.New(), bozo32.New()
	harness.Must(theirBuzhash.Write(window))
	harness.Must(theirRabin.Write(window))
	harness.Must(theirPolynomial.Write(window))

	b.Race("windows, buzhash, 16 MiB", batches(harness.Must(rolling.NewBuzhash(rolling.BuzhashConfig{})).RollBatch),
		harness.Peer{Name: "rollinghash buzhash64", Target: 2, Loop: batches(func(data []byte, hashes []uint64) {
			for i, c := range data {
				theirBuzhash.Roll(c)
				hashes[i] = theirBuzhash.Sum64()
			}
		})})
	b.Race("windows, polynomial, 16 MiB", batches(harness.Must(rolling.NewPolynomial(rolling.PolynomialConfig{})).RollBatch),
		harness.Peer{Name: "rollinghash rabinkarp64", Target: 2, Loop: batches(func(data []byte, hashes []uint64) {
			for i, c := range data {
				theirRabin.Roll(c)
				hashes[i] = theirRabin.Sum64()
			}
		})},
		harness.Peer{Name: "rollinghash bozo32", Target: 2, Loop: batches(func(data []byte, hashes []uint64) {
			for i, c := range data {
				theirPolynomial.Roll(c)
				hashes[i] = uint64(theirPolynomial.Sum32())
			}
		})})
	b.Race("windows, gear, 16 MiB", batches(rolling.NewGear(nil).RollBatch))
}
