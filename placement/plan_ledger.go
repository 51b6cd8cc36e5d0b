package placement

import (
	"cmp"
	"slices"
)

// A ledger sums what a differ finds.
type ledger struct {
	*differ
	entries       int
	size          float64
	before, after Spread
	transfers     map[handover]*Transfer
}

func newLedger(d *differ) *ledger {
	return &ledger{differ: d, before: d.from.emptySpread(), after: d.to.emptySpread(), transfers: map[handover]*Transfer{}}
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
		transfer := l.transfers[h]
		if transfer == nil {
			transfer = new(Transfer)
			transfer.From, transfer.To = l.names(h)
			l.transfers[h] = transfer
		}
		transfer.Share += size
		transfer.add(volume)
	}
}

// close turns sizes into shares and writes them to p.
func (l *ledger) close(p *Plan) {
	size := max(1, l.size)
	oldCopies, newCopies := size*float64(l.oldCount), size*float64(l.newCount)
	for _, transfer := range l.transfers {
		transfer.Share /= newCopies
		p.Transfers = append(p.Transfers, *transfer)
	}
	slices.SortFunc(p.Transfers, func(a, b Transfer) int {
		if a.Share != b.Share {
			return cmp.Compare(b.Share, a.Share)
		}
		return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To))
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
