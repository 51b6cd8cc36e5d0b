package search

import "github.com/hashloom/hashloom/socialhash/internal/graph"

// Homes draws vertices to the groups that they had before. A nil Homes does nothing.
type Homes struct {
	Groups  []int32 // by vertex, or Unplaced
	Objects []int64 // by vertex, how many it stands for
	Away    int64   // the objects that have a home and are elsewhere
	MaxAway int64   // the most that a search for gain may leave so
	penalty int64
}

// Anchor makes a move away from home cost that many nets of mean weight for each object.
func (s *NetSearch) Anchor(homes *Homes, penalty float64) {
	s.homes, homes.penalty = homes, max(1, int64(penalty*s.meanWorth))
	homes.Count(s.groups)
	s.forgetLeads()
}

// Count sets Away.
func (h *Homes) Count(groups []int32) {
	h.Away = 0
	for v, g := range groups {
		h.Away += h.away(int32(v), g)
	}
}

func (h *Homes) away(v, g int32) int64 {
	if home := h.Groups[v]; home == Unplaced || home == g {
		return 0
	}
	return h.Objects[v]
}

func (h *Homes) rate(v int32, t *graph.Tally) {
	if h != nil && h.Groups[v] != Unplaced {
		t.Add(h.Groups[v], h.penalty*h.Objects[v])
	}
}

func (h *Homes) allow(v, from, to int32) bool {
	return h == nil || h.away(v, to) <= h.away(v, from) || h.Away+h.Objects[v] <= h.MaxAway
}

func (h *Homes) move(v, from, to int32) {
	if h != nil {
		h.Away += h.away(v, to) - h.away(v, from)
	}
}
