package placement

import (
	"cmp"
	"slices"
	"strings"
)

// A ledger sums what a differ finds.
type ledger struct {
	*differ
	entries       int
	size          float64
	before, after Spread
	transfers     []Transfer
	places        map[handover]int32 // in transfers
}

func newLedger(d *differ) *ledger {
	return &ledger{differ: d, before: d.from.emptySpread(), after: d.to.emptySpread(), places: map[handover]int32{}}
}

// enter records the differ's present comparison, which stands for size keys.
func (l *ledger) enter(size float64, volume Volume) {
	l.entries++
	l.size += size
	for _, id := range l.old {
		l.before[id].Share += size
		l.before[id].add(volume)
	}
	for _, id := range l.new {
		l.after[id].Share += size
		l.after[id].add(volume)
	}
	for _, h := range l.handovers {
		at, known := l.places[h]
		if !known {
			from, to := l.names(h)
			at, l.transfers = int32(len(l.transfers)), append(l.transfers, Transfer{From: from, To: to})
			l.places[h] = at
		}
		l.transfers[at].Share += size
		l.transfers[at].add(volume)
	}
}

// close turns sizes into shares and writes them to p.
func (l *ledger) close(p *Plan) {
	size := max(1, l.size)
	oldCopies, newCopies := size*float64(l.oldCount), size*float64(l.newCount)
	p.Transfers = l.transfers
	for i := range p.Transfers {
		p.Transfers[i].Share /= newCopies
	}
	slices.SortFunc(p.Transfers, func(a, b Transfer) int {
		if a.Share != b.Share {
			return cmp.Compare(b.Share, a.Share)
		}
		if order := strings.Compare(a.From, b.From); order != 0 {
			return order
		}
		return strings.Compare(a.To, b.To)
	})
	for _, transfer := range p.Transfers {
		p.Moved += transfer.Share
		p.Volume.add(transfer.Volume)
	}
	p.Moved = min(1, p.Moved)

	p.Before, p.After = l.before, l.after
	p.Minimum = l.netGain(p.Before, p.After) / newCopies
	for i := range p.Before {
		p.Before[i].Share /= oldCopies
	}
	for i := range p.After {
		p.After[i].Share /= newCopies
	}

	// Rounding must not make a perfect plan look wasteful.
	perfect := p.Minimum > p.Moved*(1-1e-9)
	if p.Basis == Sampled && p.config.Replicas == 1 {
		// The tables know their own shares without the sample's noise.
		p.Before, p.After = l.from.Spread(nil), l.to.Spread(nil)
		p.Minimum = min(p.Moved, l.netGain(p.Before, p.After))
	}
	if perfect {
		p.Minimum = p.Moved
	}
}

func (l *ledger) netGain(before, after Spread) (gain float64) {
	held := make([]float64, len(after))
	for id, h := range before {
		if twin := l.twins[id]; twin != removedNode {
			held[twin] = h.Share
		}
	}
	for id, h := range after {
		gain += max(0, h.Share-held[id])
	}
	return gain
}
