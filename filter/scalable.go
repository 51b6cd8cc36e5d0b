package filter

import (
	"slices"

	"github.com/hashloom/hashloom/internal/view"
)

// Each stage holds twice the keys of the one before, at this share of its rate.
// The first has the rest of the whole rate, so all together stay below it.
const tightening = 0.8

// A Scalable is a series of Bloom filters that adds a larger one whenever the last
// is full (Almeida and others, "Scalable Bloom Filters", 2007). It keeps its rate
// for any number of keys, at the price of more bits and a query of each stage.
// Adding is not safe while any other goroutine uses it, and fails only if the next
// stage is beyond the machine.
type Scalable struct {
	rate   float64
	stages []*Bloom
}

// NewScalable returns an empty filter whose first stage has the given capacity.
func NewScalable(config Config) (*Scalable, error) {
	config, err := config.withDefaults()
	if err != nil {
		return nil, err
	}
	first, err := newBloom(Config{config.Capacity, config.Rate * (1 - tightening)})
	if err != nil {
		return nil, err
	}
	return &Scalable{config.Rate, []*Bloom{first}}, nil
}

// Has reports whether key may have been added.
func (f *Scalable) Has(key string) bool {
	return anyHasOne(f.stages, Hash(key))
}

// anyHasOne starts with the last stage, which holds the most keys.
func anyHasOne(stages []*Bloom, hash uint64) bool {
	for _, stage := range slices.Backward(stages) {
		if stage.array.Lanes.Has(stage.array.Block(hash), hash) {
			return true
		}
	}
	return false
}

// HasBytes is [Scalable.Has] for bytes.
func (f *Scalable) HasBytes(key []byte) bool { return f.Has(view.String(key)) }

// HasBatch sets found[i] to Has(keys[i]).
func (f *Scalable) HasBatch(keys []string, found []bool) {
	var hashes hashBatch
	for i := 0; i < len(keys); i += batchSize {
		f.HasHashes(hashes.of(keys[i:]), found[i:])
	}
}

// HasHashes is [Scalable.HasBatch] for the results of [Hash].
func (f *Scalable) HasHashes(hashes []uint64, found []bool) {
	for i := 0; i < len(hashes); i += batchSize {
		anyHas(f.stages, head(hashes[i:], batchSize), found[i:])
	}
}

func anyHas(stages []*Bloom, batch []uint64, found []bool) {
	var inStage [batchSize]bool
	clear(found[:len(batch)])
	for _, stage := range stages {
		stage.HasHashes(batch, inStage[:])
		for i := range batch {
			found[i] = view.Bit[uint64](found[i])|view.Bit[uint64](inStage[i]) != 0
		}
	}
}

// Add adds key, and reports whether it was new.
func (f *Scalable) Add(key string) (bool, error) {
	last, err := f.withRoom()
	return err == nil && !anyHasOne(f.stages[:len(f.stages)-1], Hash(key)) && last.Add(key), err
}

// AddBytes is [Scalable.Add] for bytes.
func (f *Scalable) AddBytes(key []byte) (bool, error) { return f.Add(view.String(key)) }

// AddBatch adds the keys.
func (f *Scalable) AddBatch(keys []string) error { return f.AddBatchNew(keys, nil) }

// AddBatchNew adds the keys in order and, unless fresh is nil, sets fresh[i] to
// whether keys[i] was new.
func (f *Scalable) AddBatchNew(keys []string, fresh []bool) error {
	var hashes hashBatch
	for i := 0; i < len(keys); i += batchSize {
		if err := f.Insert(hashes.of(keys[i:]), fresh[min(i, len(fresh)):]); err != nil {
			return err
		}
	}
	return nil
}

// withRoom returns the last stage, which is a new one if the last was full.
func (f *Scalable) withRoom() (*Bloom, error) {
	last := f.stages[len(f.stages)-1]
	if last.count < last.config.Capacity {
		return last, nil
	}
	next, err := newBloom(Config{2 * last.config.Capacity, last.config.Rate * tightening})
	if err == nil {
		f.stages = append(f.stages, next)
	}
	return next, err
}

// Insert is [Scalable.AddBatchNew] for the results of [Hash].
func (f *Scalable) Insert(hashes []uint64, fresh []bool) error {
	var unseen hashBatch
	var old, added [batchSize]bool
	for start := 0; start < len(hashes); {
		last, err := f.withRoom()
		if err != nil {
			return err
		}
		batch := head(hashes[start:], int(min(batchSize, last.config.Capacity-last.count)))
		anyHas(f.stages[:len(f.stages)-1], batch, old[:])
		var n uint64
		for i, hash := range batch {
			unseen[n] = hash
			n += view.Bit[uint64](!old[i])
		}
		last.AddHashes(unseen[:n], added[:])
		if fresh != nil {
			n = 0
			for i := range batch {
				fresh[start+i] = view.Bit[uint64](added[n])&^view.Bit[uint64](old[i]) != 0
				n += view.Bit[uint64](!old[i])
			}
		}
		start += len(batch)
	}
	return nil
}

// Info describes the filter.
func (f *Scalable) Info() Info {
	info := Info{Kind: KindScalable, Rate: f.rate}
	for _, stage := range f.stages {
		s := stage.Info()
		info.Capacity += s.Capacity
		info.Count += s.Count
		info.Bytes += s.Bytes
		info.Probes += s.Probes
	}
	return info
}

// Estimate reads all the bits.
func (f *Scalable) Estimate() (total Estimate) {
	for _, stage := range f.stages {
		e := stage.Estimate()
		total = Estimate{total.Count + e.Count, total.Rate + (1-total.Rate)*e.Rate}
	}
	return total
}
