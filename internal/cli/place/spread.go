package place

import (
	"bufio"
	"cmp"
	"slices"
	"strconv"

	"github.com/hashloom/hashloom/internal/cli/report"
	"github.com/hashloom/hashloom/placement"
)

// A load is what a node or zone holds, or what moves between two.
type load struct {
	Share             float64 `json:"share"`
	*placement.Volume         // nil without traffic
}

func loadOf(share float64, volume placement.Volume, traffic *placement.Traffic) load {
	if traffic == nil {
		return load{Share: share}
	}
	return load{share, &volume}
}

// A spread is how keys fall on the nodes of one table.
type spread struct {
	Algorithm          placement.Algorithm `json:"algorithm"`
	PeakToMean         float64             `json:"peak_to_mean"`
	RequestsPeakToMean float64             `json:"requests_peak_to_mean,omitempty"`
	BytesPeakToMean    float64             `json:"bytes_peak_to_mean,omitempty"`
	Nodes              []nodeLoad          `json:"nodes"`
	Zones              []zoneLoad          `json:"zones,omitempty"`
}

type nodeLoad struct {
	Name   string `json:"name"`
	Weight int    `json:"weight"` // 0 if drained
	Zone   string `json:"zone,omitempty"`
	load
}

type zoneLoad struct {
	Name  string `json:"name"`
	Nodes int    `json:"nodes"`
	load
}

func newSpread(table *placement.Table, held placement.Spread, traffic *placement.Traffic) spread {
	s := spread{Algorithm: table.Config().Algorithm, PeakToMean: held.PeakToMean()}
	if traffic != nil {
		s.RequestsPeakToMean = held.RequestsPeakToMean()
		if traffic.Total().Bytes > 0 {
			s.BytesPeakToMean = held.BytesPeakToMean()
		}
	}
	for _, h := range held {
		node := nodeLoad{h.Node.Name, h.Node.Weight, h.Node.Zone, loadOf(h.Share, h.Volume, traffic)}
		if h.Node.Drained {
			node.Weight = 0
		}
		s.Nodes = append(s.Nodes, node)
	}
	if slices.ContainsFunc(s.Nodes, func(n nodeLoad) bool { return n.Zone != "" }) {
		for _, z := range held.Zones() {
			s.Zones = append(s.Zones, zoneLoad{z.Zone, z.Nodes, loadOf(z.Share, z.Volume, traffic)})
		}
	}
	return s
}

// A measure is one column of figures about loads.
type measure struct {
	name       string
	format     func(load) string
	peakToMean func(*spread) float64
}

// measuresOf returns the columns that traffic, which may be nil, can fill.
func measuresOf(traffic *placement.Volume) []measure {
	all := []measure{
		{"keys", func(l load) string { return report.Percent(l.Share) }, func(s *spread) float64 { return s.PeakToMean }},
		{"requests", func(l load) string { return report.Count(l.Requests) }, func(s *spread) float64 { return s.RequestsPeakToMean }},
		{"bytes", func(l load) string { return report.Bytes(l.Bytes) }, func(s *spread) float64 { return s.BytesPeakToMean }},
	}
	switch {
	case traffic == nil:
		return all[:1]
	case traffic.Bytes == 0:
		return all[:2]
	}
	return all
}

// cells returns the leading cells followed by one for each measure.
func cells(measures []measure, cell func(measure) string, leading ...string) []string {
	for _, m := range measures {
		leading = append(leading, cell(m))
	}
	return leading
}

func heading(m measure) string { return m.name }

func (l load) cell(m measure) string { return m.format(l) }

func (s *spread) nodeTable(measures []measure) *report.Table {
	t := &report.Table{Headings: cells(measures, heading, "node", "weight"), Labels: 1}
	for _, n := range s.Nodes {
		t.Add(cells(measures, n.cell, n.Name, strconv.Itoa(n.Weight))...)
	}
	return t
}

func (s *spread) zoneTable(measures []measure) *report.Table {
	t := &report.Table{Headings: cells(measures, heading, "zone", "nodes"), Labels: 1}
	for _, z := range s.Zones {
		t.Add(cells(measures, z.cell, z.label(), strconv.Itoa(z.Nodes))...)
	}
	return t
}

func (z zoneLoad) label() string { return cmp.Or(z.Name, "(none)") }

func writeTables(w *bufio.Writer, tables ...*report.Table) {
	for _, t := range tables {
		t.WriteText(w)
	}
}
