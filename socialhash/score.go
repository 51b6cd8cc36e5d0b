package socialhash

import (
	"slices"

	"github.com/hashloom/hashloom/socialhash/internal/graph"
)

// A Score says how well an assignment suits a workload.
type Score struct {
	// Cut and Fanout are the values of those objectives.
	Cut    int64
	Fanout float64
	// CutShare is Cut over the weight of all edges or queries.
	CutShare float64
	// Imbalance is the fraction by which the heaviest group outweighs the mean.
	Imbalance float64
	// ByFanout is the weight of the queries that touch each number of groups.
	ByFanout []int64
	// Loads is by group.
	Loads []Load
	// Unknown is the number of objects that were scored in their hashed groups.
	Unknown int
}

// A Load is what a workload asks of one group.
type Load struct {
	// Requests is the weight of the queries that touch it.
	Requests int64
	// Size is the weight of its objects, where those that the workload lacks count 1.
	Size int64
}

// Hashed returns the assignment that plain hashing gives.
func (w *Workload) Hashed(groups int) *Assignment {
	a := &Assignment{keys: w.keys, shared: true, groups: make([]int32, w.Objects()), count: max(1, groups)}
	for v, key := range w.keys.All() {
		a.groups[v] = int32(HashedGroup(key, groups))
	}
	return a
}

// Score judges an assignment.
func (w *Workload) Score(a *Assignment) Score {
	k := max(1, a.count)
	s := Score{Loads: make([]Load, k), ByFanout: make([]int64, 2)}
	sizes := make([]int64, k)
	for _, g := range a.groups {
		sizes[g]++
	}
	groups := make([]int32, w.Objects())
	for v, key := range w.keys.All() {
		g, known := a.Group(key)
		if groups[v], sizes[g] = int32(g), sizes[g]+w.weights[v]; known {
			sizes[g]--
		} else {
			s.Unknown++
		}
	}
	for g, size := range sizes {
		s.Loads[g].Size = size
	}
	s.Imbalance = float64(slices.Max(sizes))*float64(k)/float64(graph.Sum(sizes)) - 1

	links := w.countQueries(&s, groups)
	var touched float64
	for fanout, weight := range s.ByFanout {
		touched += float64(float64(fanout) * float64(weight))
	}
	s.Fanout = touched / float64(max(1, graph.Sum(s.ByFanout)))
	s.CutShare = float64(s.Cut) / float64(max(1, links))
	return s
}

// countQueries sets the cut and the counts of queries. It returns the weight that could be cut.
func (w *Workload) countQueries(s *Score, groups []int32) (links int64) {
	t := graph.NewTally(len(s.Loads))
	count := func(weight int64) {
		fanout := len(t.Labels())
		for len(s.ByFanout) <= fanout {
			s.ByFanout = append(s.ByFanout, 0)
		}
		if fanout > 0 {
			s.ByFanout[fanout] += weight
		}
		for _, g := range t.Labels() {
			s.Loads[g].Requests += weight
		}
		t.Clear()
	}
	if w.edges == nil {
		for q, weight := range w.counts {
			t.AddEach(w.queries.Row(int32(q)), groups, 1)
			count(int64(weight))
		}
		s.Cut = graph.Sum(s.ByFanout[2:])
		return graph.Sum(s.ByFanout)
	}
	for v, own := range groups {
		t.Add(own, 1)
		t.AddEach(w.edges.Row(int32(v)), groups, 1)
		count(1)
		for i := w.edges.Starts[v]; i < w.edges.Starts[v+1]; i++ {
			if links += w.edges.EdgeWeight(i); groups[w.edges.Items[i]] != own {
				s.Cut += w.edges.EdgeWeight(i)
			}
		}
	}
	s.Cut /= 2
	return links / 2
}
