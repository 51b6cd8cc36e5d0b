package placement

import (
	"cmp"
	"maps"
	"slices"
)

// A Spread is how keys fall on the nodes of a table, in list order.
type Spread []Holding

// A Holding is one node's part of a [Spread].
type Holding struct {
	Node   *Node   // the table's own; do not modify it
	Share  float64 // of the keys
	Volume         // zero unless measured on traffic
}

// A ZoneHolding is the sum of the holdings in one zone.
type ZoneHolding struct {
	Zone  string
	Nodes int
	Share float64
	Volume
}

// Spread returns how traffic falls on the nodes that own it. With nil traffic it
// returns the [Table.Shares] of all possible keys.
func (t *Table) Spread(traffic *Traffic) Spread {
	spread := t.emptySpread()
	if traffic == nil {
		for i, share := range t.shares() {
			spread[i].Share = share
		}
		return spread
	}
	for key, volume := range traffic.All() {
		spread[t.Index(key)].add(volume)
	}
	for i := range spread {
		spread[i].Share = float64(spread[i].Keys) / float64(max(1, traffic.total.Keys))
	}
	return spread
}

func (t *Table) emptySpread() Spread {
	spread := make(Spread, len(t.nodes))
	for i := range spread {
		spread[i].Node = &t.nodes[i]
	}
	return spread
}

// PeakToMean returns the keys of the fullest node over what its weight calls
// for: 1 is perfectly even, and 1.25 is a quarter too many.
func (s Spread) PeakToMean() float64 {
	return s.peakToMean(func(h *Holding) float64 { return h.Share })
}

// RequestsPeakToMean is [Spread.PeakToMean] for requests.
func (s Spread) RequestsPeakToMean() float64 {
	return s.peakToMean(func(h *Holding) float64 { return float64(h.Requests) })
}

// BytesPeakToMean is [Spread.PeakToMean] for bytes.
func (s Spread) BytesPeakToMean() float64 {
	return s.peakToMean(func(h *Holding) float64 { return float64(h.Bytes) })
}

func (s Spread) peakToMean(load func(*Holding) float64) float64 {
	var peak, totalLoad, totalWeight float64
	for i := range s {
		if weight := float64(s[i].Node.activeWeight()); weight > 0 {
			peak = max(peak, load(&s[i])/weight)
			totalLoad += load(&s[i])
			totalWeight += weight
		}
	}
	if totalLoad == 0 {
		return 1
	}
	return max(1, peak*totalWeight/totalLoad) // rounding may say less
}

// Zones sums the holdings by zone, in order of name.
func (s Spread) Zones() []ZoneHolding {
	byZone := map[string]ZoneHolding{}
	for _, h := range s {
		sum := byZone[h.Node.Zone]
		sum.Zone = h.Node.Zone
		sum.Nodes++
		sum.Share += h.Share
		sum.add(h.Volume)
		byZone[sum.Zone] = sum
	}
	return slices.SortedFunc(maps.Values(byZone), func(a, b ZoneHolding) int { return cmp.Compare(a.Zone, b.Zone) })
}
