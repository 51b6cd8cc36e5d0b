package placement

import (
	"encoding/binary"
	"encoding/hex"
	"iter"

	"github.com/hashloom/hashloom/internal/mixhash"
	"github.com/hashloom/hashloom/internal/view"
	"github.com/hashloom/hashloom/placement/internal/engine"
)

// A differ compares the replicas of one key at a time under two tables.
type differ struct {
	from, to           *Table
	oldCount, newCount int   // replicas under each
	twins              []int // by ID in from: the ID in to

	// The result of the last comparison.
	old, new  []engine.ID
	handovers []handover

	oldWork, newWork workspace
	arriving         []bool // by ID in to; all false between comparisons
}

// A handover is a copy going from a node of the old table to one of the new.
type handover struct{ from, to engine.ID }

func newDiffer(from, to *Table, config PlanConfig) *differ {
	d := &differ{
		from: from, to: to,
		oldCount: min(config.Replicas, from.activeNodes), newCount: min(config.Replicas, to.activeNodes),
		twins: from.twinsIn(to), arriving: make([]bool, to.Len()),
	}
	if config.Replicas > 1 && (config.Traffic == nil || config.Traffic.total.Keys > minBulkKeys) {
		from.prepareBulk(&d.oldWork, d.oldCount)
		to.prepareBulk(&d.newWork, d.newCount)
	}
	return d
}

// minBulkKeys is about where preparing for all slots starts to pay.
const minBulkKeys = 20_000

func (d *differ) names(h handover) (from, to string) {
	return d.from.nodes[h.from].Name, d.to.nodes[h.to].Name
}

func (d *differ) compareKey(key string) {
	d.compare(d.from.replicaIDs(&d.oldWork, key, d.oldCount), d.to.replicaIDs(&d.newWork, key, d.newCount))
}

func (d *differ) compareHash(hash uint64) {
	d.compare(d.from.replicasOfHash(&d.oldWork, hash, d.oldCount), d.to.replicasOfHash(&d.newWork, hash, d.newCount))
}

// compare pairs the nodes that lose a copy with those that gain one. Gains left
// over, when there are more copies than before, come from the old owner.
func (d *differ) compare(before, after []engine.ID) {
	d.old, d.new = before, after
	d.handovers = d.handovers[:0]
	for _, id := range d.new {
		d.arriving[id] = true
	}
	for _, id := range d.old {
		if twin := d.twins[id]; twin != removedNode && d.arriving[twin] {
			d.arriving[twin] = false
		} else {
			d.handovers = append(d.handovers, handover{from: id})
		}
	}
	paired := 0
	for _, id := range d.new {
		if !d.arriving[id] {
			continue
		}
		d.arriving[id] = false
		if paired == len(d.handovers) {
			d.handovers = append(d.handovers, handover{from: d.old[0]})
		}
		d.handovers[paired].to = id
		paired++
	}
	d.handovers = d.handovers[:paired]
}

// The three walks below make one comparison before each yield, and yield how
// many keys and how much traffic it stands for.

func (d *differ) overTraffic(traffic *Traffic) iter.Seq2[float64, Volume] {
	return func(yield func(float64, Volume) bool) {
		for key, volume := range traffic.All() {
			if d.compareKey(key); !yield(1, volume) {
				return
			}
		}
	}
}

func (d *differ) overSpace(s space) iter.Seq2[float64, Volume] {
	return func(yield func(float64, Volume) bool) {
		for p := range s.pieces() {
			if d.compareHash(p.first); !yield(p.size(), Volume{}) {
				return
			}
		}
	}
}

func (d *differ) overSamples(count int) iter.Seq2[float64, Volume] {
	return func(yield func(float64, Volume) bool) {
		var number [8]byte
		var key [16]byte
		for i := range uint64(count) {
			binary.LittleEndian.PutUint64(number[:], mixhash.SplitMix(i))
			hex.Encode(key[:], number[:])
			if d.compareKey(view.String(key[:])); !yield(1, Volume{}) {
				return
			}
		}
	}
}
