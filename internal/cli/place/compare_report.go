package place

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/hashloom/hashloom/internal/cli/report"
	"github.com/hashloom/hashloom/placement"
)

type compareReport struct {
	Leaver     string    `json:"leaver"`
	Algorithms []result  `json:"algorithms"`
	Skipped    []skipped `json:"skipped,omitempty"`
	trafficSummary

	nodes int
}

type skipped struct {
	Algorithm placement.Algorithm `json:"algorithm"`
	Reason    string              `json:"reason"`
}

func (r *compareReport) WriteText(w *bufio.Writer) {
	w.WriteString(r.introduction())
	r.overview().WriteText(w)
	if r.Traffic != nil {
		writeTables(w, r.trafficOverview(), r.hotTable())
	}
	if notes := r.notes(); notes != "" {
		w.WriteString("\n" + notes)
	}
}

func (r *compareReport) introduction() string {
	return fmt.Sprintf("%s. The one that leaves is %s; the one that joins has its weight.\n%s", report.Counted(r.nodes, "node"), r.Leaver, r.sentence())
}

func (r *compareReport) notes() string {
	var notes strings.Builder
	for _, result := range r.Algorithms {
		if result.Join != nil && result.Join.Basis == placement.Sampled {
			notes.WriteString("~ marks a sampled figure.\n")
			break
		}
	}
	for _, s := range r.Skipped {
		fmt.Fprintf(&notes, "Left out %s: %s.\n", s.Algorithm, s.Reason)
	}
	return notes.String()
}

func (r *compareReport) overview() *report.Table {
	t := &report.Table{Headings: []string{"algorithm", "peak/mean", "join moves", "least", "leave moves", "least", "lookup", "memory"}, Labels: 1}
	for _, a := range r.Algorithms {
		row := []string{string(a.Algorithm), report.Ratio(a.PeakToMean)}
		for _, m := range []*movement{a.Join, a.Leave} {
			switch {
			case m == nil:
				row = append(row, "-", "-")
			case m.Basis == placement.Sampled:
				row = append(row, "~"+report.Percent(m.Moved), report.Percent(m.Minimum))
			default:
				row = append(row, report.Percent(m.Moved), report.Percent(m.Minimum))
			}
		}
		t.Add(append(row, nanoseconds(a.LookupNanos), report.Bytes(a.MemoryBytes))...)
	}
	return t
}

func (r *compareReport) trafficOverview() *report.Table {
	measures := r.measures()[1:]
	t := &report.Table{Headings: []string{"algorithm"}, Labels: 1}
	for _, m := range measures {
		t.Headings = append(t.Headings, m.name+" peak/mean", "join moves", "leave moves")
	}
	for _, a := range r.Algorithms {
		row := []string{string(a.Algorithm)}
		for _, m := range measures {
			row = append(row, report.Ratio(m.peakToMean(&a.spread)))
			for _, change := range []*movement{a.Join, a.Leave} {
				if row = append(row, "-"); change != nil {
					row[len(row)-1] = m.format(load{Volume: change.MovedTraffic})
				}
			}
		}
		t.Add(row...)
	}
	return t
}

func nanoseconds(ns float64) string { return fmt.Sprintf("%.1f ns", ns) }

func (r *compareReport) page() *report.Page {
	unevenness := r.chart(report.Percent)
	for _, m := range r.measures() {
		unevenness.Series = append(unevenness.Series, r.series(m.name, func(a *result) float64 { return m.peakToMean(&a.spread) - 1 }))
	}
	lookup := r.chart(nanoseconds, r.series("lookup", func(a *result) float64 { return a.LookupNanos }))
	memory := r.chart(func(n float64) string { return report.Bytes(int(n)) }, r.series("memory", func(a *result) float64 { return float64(a.MemoryBytes) }))

	sections := []report.Section{
		{Heading: "Overview", Text: r.notes(), Table: r.overview()},
		{Heading: "Keys that move when a node joins", Text: "Anything above the least is waste.", Chart: r.movementChart(func(a *result) *movement { return a.Join })},
		{Heading: "Keys that move when a node leaves", Text: "Anything above the least is waste.", Chart: r.movementChart(func(a *result) *movement { return a.Leave })},
		{Heading: "Load above the mean", Text: "How much more the fullest node has than its weight calls for.", Chart: unevenness},
		{Heading: "Time of a lookup", Text: "On the machine that made this page.", Chart: lookup},
		{Heading: "Memory", Text: "What one table holds.", Chart: memory},
	}
	if r.Traffic != nil {
		sections = append(sections, report.Section{Heading: "Traffic", Table: r.trafficOverview()})
	}
	if len(r.Hottest) > 0 {
		sections = append(sections, report.Section{Heading: "Hottest keys", Table: r.hotTable()})
	}
	for _, m := range r.measures() {
		if len(r.Algorithms[0].Zones) > 0 {
			sections = append(sections, r.byAlgorithm(m, "zone", (*spread).zoneTable))
		}
		sections = append(sections, r.byAlgorithm(m, "node", (*spread).nodeTable))
	}
	return &report.Page{Title: "Placement algorithms compared", Summary: r.introduction(), Sections: sections}
}

// byAlgorithm joins the algorithms' tables of one measure, a column each.
func (r *compareReport) byAlgorithm(m measure, holder string, table func(*spread, []measure) *report.Table) report.Section {
	joined := table(&r.Algorithms[0].spread, nil)
	for _, a := range r.Algorithms {
		joined.Headings = append(joined.Headings, string(a.Algorithm))
		for i, row := range table(&a.spread, []measure{m}).Rows {
			joined.Rows[i] = append(joined.Rows[i], row[len(row)-1])
		}
	}
	return report.Section{Heading: fmt.Sprintf("Each %s's %s", holder, m.name), Table: joined}
}

func (r *compareReport) movementChart(change func(*result) *movement) *report.Chart {
	of := func(a *result) movement {
		if m := change(a); m != nil {
			return *m
		}
		return movement{}
	}
	return r.chart(report.Percent,
		r.series("moved", func(a *result) float64 { return of(a).Moved }),
		r.series("least", func(a *result) float64 { return of(a).Minimum }))
}

func (r *compareReport) chart(format func(float64) string, series ...report.Series) *report.Chart {
	c := &report.Chart{Format: format, Series: series}
	for _, a := range r.Algorithms {
		c.Labels = append(c.Labels, string(a.Algorithm))
	}
	return c
}

func (r *compareReport) series(name string, value func(*result) float64) report.Series {
	s := report.Series{Name: name}
	for i := range r.Algorithms {
		s.Values = append(s.Values, value(&r.Algorithms[i]))
	}
	return s
}
