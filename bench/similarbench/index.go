package similarbench

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync"
	"time"

	ekzhu "github.com/ekzhu/minhash-lsh"

	"github.com/hashloom/hashloom/bench/harness"
	"github.com/hashloom/hashloom/minhash"
)

// indexes holds random signatures, and asks for them in shuffled order. The peers
// have their default 9 bands, which cost less than hashloom's 21, and give no scores.
func (b *bench) indexes() {
	const queryRow, memoryRow = "index of 200,000, query", "index of 200,000, bytes a document"
	if !b.Wants(queryRow) && !b.Wants(memoryRow) {
		return
	}
	count, random := b.Size(200_000, 200), rand.New(rand.NewPCG(1, 2))
	narrow, wide := make([]minhash.Signature, count), make([][]uint64, count)
	for key := range count {
		narrow[key], wide[key] = make(minhash.Signature, 128), make([]uint64, 128)
		for i := range 128 {
			wide[key][i] = random.Uint64()
			narrow[key][i] = uint32(wide[key][i])
		}
	}
	order := random.Perm(count)
	ours := sync.OnceValue(func() *minhash.Index[int] {
		index := harness.Must(minhash.NewIndex[int](minhash.IndexConfig{}))
		for _, key := range order {
			index.Insert(key, narrow[key])
		}
		return index
	})
	theirs := sync.OnceValue(func() *ekzhu.MinhashLSH {
		index := ekzhu.NewMinhashLSH16(128, threshold) // its smallest
		for _, key := range order {
			index.Add(key, wide[key])
		}
		index.Index()
		return index
	})
	held := harness.HeldBytes(ours) / float64(count)
	b.Compare(memoryRow, harness.Count, held, "ekzhu/minhash-lsh", harness.HeldBytes(theirs)/float64(count), 4)

	queries := func(query func(key int) int) func() harness.Loop {
		key := 0
		return func() harness.Loop {
			return harness.Repeat(func() { harness.Sink, key = harness.Sink+query(key), (key+1)%count })
		}
	}
	var matches []minhash.Match[int]
	ourQueries := queries(func(key int) int {
		matches = ours().Query(matches[:0], narrow[key])
		return len(matches)
	})
	b.Race(queryRow, ourQueries, harness.Peer{Name: "ekzhu/minhash-lsh", Target: 10, Loop: queries(func(key int) int { return len(theirs().Query(wide[key])) })})

	if peer := b.datasketch("index", strconv.Itoa(count)); peer != nil {
		output, _ := run(peer)
		var queryTime, bytes float64
		harness.Must(fmt.Sscan(string(output), &queryTime, &bytes))
		start := time.Now()
		ourQueries()(count)
		b.Compare(queryRow, harness.Nanoseconds, float64(time.Since(start))/float64(count), "datasketch", queryTime, 10)
		b.Compare(memoryRow, harness.Count, held, "datasketch", bytes, 4)
	}
}
