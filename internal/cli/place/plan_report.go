package place

import (
	"bufio"
	"fmt"

	"github.com/hashloom/hashloom/internal/cli/report"
	"github.com/hashloom/hashloom/placement"
)

// shownTransfers keeps a report readable: a new algorithm can have one for every
// pair of nodes.
const shownTransfers = 50

// A movement is the size of a plan.
type movement struct {
	Moved        float64           `json:"moved"`
	Minimum      float64           `json:"minimum"`
	Basis        placement.Basis   `json:"basis"`
	Samples      int               `json:"samples,omitempty"`
	MovedTraffic *placement.Volume `json:"moved_traffic,omitempty"`
}

func movementOf(plan *placement.Plan, traffic *placement.Traffic) movement {
	return movement{plan.Moved, plan.Minimum, plan.Basis, plan.Samples, loadOf(0, plan.Volume, traffic).Volume}
}

type planReport struct {
	movement
	Replicas  int        `json:"replicas"`
	Slots     int        `json:"slots,omitempty"`
	Transfers []transfer `json:"transfers"`
	Before    spread     `json:"before"`
	After     spread     `json:"after"`
	trafficSummary
}

type transfer struct {
	From string `json:"from"`
	To   string `json:"to"`
	load
}

func newPlanReport(plan *placement.Plan, from, to *placement.Table, replicas int, traffic *placement.Traffic, hottest int) *planReport {
	r := &planReport{
		movement:       movementOf(plan, traffic),
		Replicas:       replicas,
		Slots:          plan.Slots,
		Transfers:      make([]transfer, len(plan.Transfers)),
		Before:         newSpread(from, plan.Before, traffic),
		After:          newSpread(to, plan.After, traffic),
		trafficSummary: summarize(traffic, hottest, from, to),
	}
	for i, t := range plan.Transfers {
		r.Transfers[i] = transfer{t.From, t.To, loadOf(t.Share, t.Volume, traffic)}
	}
	return r
}

func (r *planReport) WriteText(w *bufio.Writer) {
	fmt.Fprintf(w, "From %s, %s, to %s, %s.\n%s", report.Counted(len(r.Before.Nodes), "node"), r.Before.Algorithm,
		report.Counted(len(r.After.Nodes), "node"), r.After.Algorithm, r.sentence())
	things, basis := "keys", string(r.Basis)
	if r.Replicas > 1 {
		things = "copies"
	}
	if r.Samples > 0 {
		basis += " on " + report.Counted(r.Samples, "key")
	}
	fmt.Fprintf(w, "%s of the %s move (%s); the least possible is %s.\n", report.Percent(r.Moved), things, basis, report.Percent(r.Minimum))
	if r.MovedTraffic != nil {
		fmt.Fprintf(w, "That is %s.\n", describe(*r.MovedTraffic, r.Traffic.Bytes > 0))
	}

	measures := r.measures()
	nodes := sideBySide("node", measures, r.Before.Nodes, r.After.Nodes, func(n nodeLoad) (string, load) { return n.Name, n.load })
	peaks := []string{"peak/mean"}
	for _, m := range measures {
		peaks = append(peaks, report.Ratio(m.peakToMean(&r.Before)), report.Ratio(m.peakToMean(&r.After)))
	}
	nodes.Add(peaks...)
	zones := sideBySide("zone", measures, r.Before.Zones, r.After.Zones, func(z zoneLoad) (string, load) { return z.label(), z.load })

	transfers := &report.Table{Headings: cells(measures, heading, "from", "to"), Labels: 2}
	for _, t := range r.Transfers[:min(len(r.Transfers), shownTransfers)] {
		transfers.Add(cells(measures, t.cell, t.From, t.To)...)
	}
	writeTables(w, nodes, zones, transfers)
	if hidden := len(r.Transfers) - shownTransfers; hidden > 0 {
		fmt.Fprintf(w, "and %s; --json has them all\n", report.Counted(hidden, "smaller transfer"))
	}
	r.hotTable().WriteText(w)
}

// sideBySide has a row for each name on either side, and each measure twice.
func sideBySide[T any](what string, measures []measure, before, after []T, split func(T) (string, load)) *report.Table {
	var names []string
	loads := map[string]*[2]*load{}
	for side, holders := range [][]T{before, after} {
		for _, holder := range holders {
			name, held := split(holder)
			if loads[name] == nil {
				names, loads[name] = append(names, name), new([2]*load)
			}
			loads[name][side] = &held
		}
	}
	t := &report.Table{Headings: []string{what}, Labels: 1}
	for _, m := range measures {
		t.Headings = append(t.Headings, m.name+" before", "after")
	}
	for _, name := range names {
		row := []string{name}
		for _, m := range measures {
			for _, held := range loads[name] {
				if row = append(row, "-"); held != nil {
					row[len(row)-1] = held.cell(m)
				}
			}
		}
		t.Add(row...)
	}
	return t
}
