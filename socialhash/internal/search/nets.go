package search

import (
	"unsafe"

	"github.com/hashloom/hashloom/internal/memory"
	"github.com/hashloom/hashloom/internal/parallel"
	"github.com/hashloom/hashloom/internal/prefetch"
	"github.com/hashloom/hashloom/socialhash/internal/graph"
)

const (
	// fullWorth is what a net of weight 1 gives a group that it is sure to touch.
	fullWorth = 127
	// A lane of 16 bits holds the worths of nets of this much weight.
	laneWeight = 1<<16/fullWorth - 1
	lanes      = 4 // in a word
	// maxSpan is the most groups that a net may be able to touch. Wider ones are left
	// out, since each pin would pay for each group.
	maxSpan = 2048
	// curveLength is the count from which one more pin changes no worth.
	curveLength = 64
)

// A NetSearch lowers the number of groups that nets touch, or of nets that are cut.
type NetSearch struct {
	*Search
	h         *graph.Hypergraph
	cut       bool
	meanWorth float64
	// curve is the worth of a group by the other pins that it holds or, for cut, lacks.
	curve [curveLength]uint16
	nets  []net
	// A net that is small beside the number of groups lists those that it touches.
	shares []share
	// A larger one has a row of worths by group and then one of counts. Rows are added
	// up a word at a time.
	rows  []uint16
	width int
}

type net struct {
	start  int   // in shares or rows
	length int32 // of its shares, or hasRow or leftOut
	weight int32
}

const (
	hasRow  = -1
	leftOut = -2
)

type share struct{ group, count int32 }

// ForNets returns a search that changes groups so as to lower fanout, or the weight of
// the nets that are cut. It needs a call to [NetSearch.Focus] first.
func ForNets(h *graph.Hypergraph, groups []int32, bounds *Bounds, cut bool) *NetSearch {
	k := bounds.Groups()
	s := &NetSearch{
		Search: newSearch(h, groups, bounds, fullWorth*float64(h.TotalPins())), h: h, cut: cut,
		meanWorth: fullWorth * float64(graph.Sum(h.NetWeights)+1) / float64(len(h.NetWeights)+1),
		nets:      make([]net, h.Pins.Len()), width: (k + lanes - 1) / lanes * lanes,
	}
	s.objective = s
	var shares, rows int
	for i, weight := range h.NetWeights {
		switch size := h.Pins.Size(int32(i)); {
		case min(size, k) > maxSpan || size < 2 || cut && size > curveLength:
			s.nets[i] = net{0, leftOut, weight}
		case !cut && size*lanes >= k && size < 1<<16 && weight <= laneWeight:
			s.nets[i], rows = net{rows, hasRow, weight}, rows+2*s.width
		default:
			s.nets[i], shares = net{shares, 0, weight}, shares+min(size, k)
		}
	}
	s.shares, s.rows = memory.Make[share](shares), asLanes(memory.Make[uint64](rows/lanes))
	s.eachNet(func(n *net, pins []int32) {
		for _, v := range pins {
			if groups[v] != Unplaced {
				s.count(n, groups[v], 1)
			}
		}
	})
	return s
}

func asLanes(words []uint64) []uint16 {
	return unsafe.Slice((*uint16)(unsafe.Pointer(unsafe.SliceData(words))), len(words)*lanes)
}

func asWords(row []uint16) []uint64 {
	return unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(row))), len(row)/lanes)
}

func (s *NetSearch) eachNet(visit func(n *net, pins []int32)) {
	parallel.Ranges(parallel.Workers(), len(s.nets), 4096, func(_, start, end int) {
		for i := start; i < end; i++ {
			visit(&s.nets[i], s.h.Pins.Row(int32(i)))
		}
	})
}

// Focus sets the chance p that a query needs any one of its objects. The search lowers
// the expected fanout: at 1 that is the real one, where most moves change nothing, and
// lower values reward each step towards leaving a group.
func (s *NetSearch) Focus(p float64) {
	missed := float64(fullWorth)
	for count := range s.curve {
		if s.curve[count] = uint16(missed + 0.5); !s.cut {
			s.curve[count] = fullWorth - s.curve[count]
		}
		missed = float64(missed * (1 - p))
	}
	s.eachNet(func(n *net, _ []int32) {
		if n.length == hasRow {
			worths := s.rows[n.start:][:s.width]
			for g, count := range s.rows[n.start+s.width:][:len(worths)] {
				worths[g] = s.worth(int32(count))
			}
		}
	})
	s.forgetLeads()
}

func (s *NetSearch) worth(count int32) uint16 { return s.curve[min(uint32(count), curveLength-1)] }

func (s *NetSearch) forgetLeads() {
	for v := range s.leads {
		s.leads[v] = unknownLead
	}
}

func (s *NetSearch) rate(v int32, t *graph.Tally) {
	own, sums := s.groups[v], t.Words(s.width/lanes)
	var pending int32 // the weight of the nets in sums
	var excess int64  // what their rows give own for v itself
	nets := s.h.Nets.Row(v)
	for at, i := range nets {
		if at%lookahead == 0 && s.pins > cachedPins {
			s.prefetch(nets[at:min(at+lookahead, len(nets))], max(0, own))
		}
		n := s.nets[i]
		if n.length != hasRow {
			s.rateShares(i, own, t)
			continue
		}
		if pending += n.weight; pending > laneWeight {
			s.flush(sums, own, excess, t)
			pending, excess = n.weight, 0
		}
		row := s.rows[n.start:][:2*s.width]
		addRow(sums, asWords(row), uint64(n.weight))
		if own != Unplaced {
			excess += int64(n.weight) * int64(row[own]-s.worth(int32(row[s.width+int(own)])-1))
		}
	}
	if pending > 0 {
		s.flush(sums, own, excess, t)
	}
}

// Above cachedPins, rating waits on memory unless it asks for many nets at once.
const cachedPins, lookahead = 1 << 20, 32

func (s *NetSearch) prefetch(nets []int32, own int32) {
	var fetched [lookahead]net
	for at, i := range nets {
		fetched[at] = s.nets[i]
	}
	var room [2 * lookahead]unsafe.Pointer
	lines := room[:0]
	for _, n := range fetched[:len(nets)] {
		if n.length == hasRow {
			lines = append(lines, unsafe.Pointer(&s.rows[n.start]), unsafe.Pointer(&s.rows[n.start+s.width+int(own)]))
		} else if n.length > 0 {
			lines = append(lines, unsafe.Pointer(&s.shares[n.start]))
		}
	}
	prefetch.Lines(lines)
}

func addRow(sums, row []uint64, weight uint64) {
	for len(sums) >= 4 && len(row) >= 4 {
		sums[0] += row[0] * weight
		sums[1] += row[1] * weight
		sums[2] += row[2] * weight
		sums[3] += row[3] * weight
		sums, row = sums[4:], row[4:]
	}
	for i := range sums {
		sums[i] += row[i] * weight
	}
}

func (s *NetSearch) flush(sums []uint64, own int32, excess int64, t *graph.Tally) {
	worths := asLanes(sums)
	if own != Unplaced {
		worths[own] -= uint16(excess)
	}
	t.AddAll(worths[:len(s.loads)])
	clear(sums)
}

func (s *NetSearch) rateShares(i, own int32, t *graph.Tally) {
	n := s.nets[i]
	for _, sh := range s.shares[n.start:][:max(0, n.length)] {
		if sh.group == own {
			sh.count--
		}
		worth := s.worth(sh.count)
		if s.cut {
			others := int32(s.h.Pins.Size(i)) - 1
			worth = s.worth(others-sh.count) - s.worth(others)
		}
		t.Add(sh.group, int64(n.weight)*int64(worth))
	}
}

func (s *NetSearch) move(v, from, to int32) {
	for _, i := range s.h.Nets.Row(v) {
		if from != Unplaced {
			s.count(&s.nets[i], from, -1)
		}
		s.count(&s.nets[i], to, 1)
	}
}

// count changes the number of a net's pins in a group.
func (s *NetSearch) count(n *net, g, change int32) {
	switch n.length {
	case leftOut:
		return
	case hasRow:
		count := &s.rows[n.start+s.width+int(g)]
		*count += uint16(change)
		s.rows[n.start+int(g)] = s.worth(int32(*count))
		return
	}
	shares := s.shares[n.start:][:n.length]
	for i := range shares {
		if shares[i].group == g {
			if shares[i].count += change; shares[i].count == 0 {
				n.length--
				shares[i] = shares[n.length]
			}
			return
		}
	}
	s.shares[n.start+int(n.length)] = share{g, change}
	n.length++
}

// Pins returns the size of the hypergraph.
func (s *NetSearch) Pins() int { return s.pins }

// Relax lowers every lead by that many nets of mean weight. Moves do not keep leads up
// to date, so this decides which vertices the next round looks at.
func (s *NetSearch) Relax(nets float64) {
	by := int64(nets * s.meanWorth)
	for v := range s.leads {
		s.leads[v] -= by + s.leads[v]/4
	}
}
