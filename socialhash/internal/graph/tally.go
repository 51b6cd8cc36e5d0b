package graph

import (
	"math/bits"

	"github.com/hashloom/hashloom/internal/memory"
	"github.com/hashloom/hashloom/internal/parallel"
)

// A Tally sums weights by label, and lists the labels that it has met.
type Tally struct {
	Sums    []int64
	labels  []int32
	count   int
	words   []uint64
	fetched [stretch]int32
	_       [64]byte // keeps the tallies of two threads off one cache line
}

const padding = 16 // elements between the arrays of two threads

// NewTally returns a tally for labels below n.
func NewTally(n int) *Tally {
	return &Tally{Sums: memory.Make[int64](n + padding)[:n], labels: make([]int32, n+padding)}
}

// Add adds a weight. It has no branch to mispredict: the label is always written,
// and kept only if it is new.
func (t *Tally) Add(label int32, weight int64) {
	t.labels[t.count] = label
	t.count += isZero(t.Sums[label]) &^ isZero(weight)
	t.Sums[label] += weight
}

// AddAll adds a weight to every label.
func (t *Tally) AddAll(weights []uint16) {
	sums, met, count := t.Sums[:len(weights)], t.labels, t.count
	for first := 0; first < len(weights); first += stretch {
		var fresh uint64
		for i, weight := range weights[first:min(first+stretch, len(weights))] {
			sum := sums[first+i]
			sums[first+i], fresh = sum+int64(weight), fresh|uint64(isZero(sum)&^isZero(int64(weight)))<<(i%stretch)
		}
		for ; fresh != 0; fresh &= fresh - 1 {
			met[count] = int32(first + bits.TrailingZeros64(fresh))
			count++
		}
	}
	t.count = count
}

// Words returns n words for the tally's user to work in. They start as zeros.
func (t *Tally) Words(n int) []uint64 {
	if len(t.words) != n {
		t.words = make([]uint64, n, n+padding)
	}
	return t.words
}

// stretch is how many labels are fetched before any is added to. In one loop, each store
// would have an address that waits on a cache miss, and hold up the loads behind it.
const stretch = 64

// AddEach adds one weight, above 0, to the label of each vertex.
func (t *Tally) AddEach(vertices, labels []int32, weight int64) {
	for sums := t.Sums; len(vertices) > 0; {
		fetched, fresh := t.fetch(vertices, labels), uint64(0)
		for _, label := range fetched {
			sum := sums[label]
			sums[label], fresh = sum+weight, fresh>>1|uint64(sum-1)&(1<<63)
		}
		t.list(fresh >> (-len(fetched) & 63))
		vertices = vertices[len(fetched):]
	}
}

func (t *Tally) addWeighted(vertices, labels, weights []int32) {
	for sums := t.Sums; len(vertices) > 0; {
		fetched, fresh := t.fetch(vertices, labels), uint64(0)
		for i, weight := range weights[:len(fetched)] {
			sum := sums[fetched[i]]
			sums[fetched[i]], fresh = sum+int64(weight), fresh>>1|uint64(sum-1)&(1<<63)
		}
		t.list(fresh >> (-len(fetched) & 63))
		vertices, weights = vertices[len(fetched):], weights[len(fetched):]
	}
}

func (t *Tally) fetch(vertices, labels []int32) []int32 {
	fetched := t.fetched[:min(len(vertices), stretch)]
	for i, v := range vertices[:len(fetched)] {
		fetched[i] = labels[v]
	}
	return fetched
}

// list adds to the labels met those fetched whose bits are set.
func (t *Tally) list(fresh uint64) {
	met, count := t.labels, t.count
	for ; fresh != 0; fresh &= fresh - 1 {
		met[count] = t.fetched[bits.TrailingZeros64(fresh)%stretch]
		count++
	}
	t.count = count
}

func isZero(sum int64) int { return int(uint64(sum-1) >> 63) }

// Labels returns the labels met, in order.
func (t *Tally) Labels() []int32 { return t.labels[:t.count] }

// Clear empties the tally.
func (t *Tally) Clear() {
	for _, label := range t.Labels() {
		t.Sums[label] = 0
	}
	t.count = 0
}

// Tallies has a tally for each thread, made when it is first needed.
type Tallies struct {
	labels   int
	byWorker []*Tally
}

// NewTallies returns tallies for labels below n.
func NewTallies(n int) *Tallies { return &Tallies{n, make([]*Tally, parallel.Workers())} }

// Of returns a worker's tally.
func (t *Tallies) Of(worker int) *Tally {
	if t.byWorker[worker] == nil {
		t.byWorker[worker] = NewTally(t.labels)
	}
	return t.byWorker[worker]
}

// Ranges is [parallel.Ranges] with a tally for each call.
func (t *Tallies) Ranges(n, grain int, work func(tally *Tally, start, end int)) {
	parallel.Ranges(len(t.byWorker), n, grain, func(worker, start, end int) { work(t.Of(worker), start, end) })
}

// Sweep visits the vertices of an input with that many pins, in order. If it is
// large, it takes them in batches: all threads propose from the state at the start
// of the batch, and one commits. Otherwise each commit gets [NoProposal]. Neither way
// depends on the number of threads.
func (t *Tallies) Sweep(order []int32, pins int, propose func(*Tally, int32) int32, commit func(tally *Tally, v, proposal int32)) {
	const largePins, batches, runs = 1 << 20, 32, 32
	own := t.Of(0)
	if pins < largePins {
		for _, v := range order {
			commit(own, v, NoProposal)
		}
		return
	}
	proposals := make([]int32, len(order)/batches+1)
	for len(order) > 0 {
		batch := order[:min(len(order), len(proposals))]
		t.Ranges(len(batch), len(batch)/runs+1, func(tally *Tally, start, end int) {
			for i := start; i < end; i++ {
				proposals[i] = propose(tally, batch[i])
			}
		})
		for i, v := range batch {
			if proposals[i] != Stay {
				commit(own, v, proposals[i])
			}
		}
		order = order[len(batch):]
	}
}

// Proposals other than labels.
const (
	Stay       = -1 // there is nothing to commit
	NoProposal = -2
)
