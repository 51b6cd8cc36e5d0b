package place

import (
	"fmt"

	"github.com/hashloom/hashloom/internal/cli/report"
	"github.com/hashloom/hashloom/placement"
)

// trafficSummary is the part of a report that describes the traffic itself.
type trafficSummary struct {
	Traffic *placement.Volume `json:"traffic,omitempty"`
	Hottest []hotKey          `json:"hottest,omitempty"`
}

type hotKey struct {
	Key      string `json:"key"`
	Requests int64  `json:"requests"`
	Bytes    int64  `json:"bytes"`
	Node     string `json:"node,omitempty"`
	To       string `json:"to,omitempty"`
}

// summarize names each hot key's owner in the first table, and in the second.
func summarize(traffic *placement.Traffic, hottest int, from, to *placement.Table) trafficSummary {
	if traffic == nil {
		return trafficSummary{}
	}
	s := trafficSummary{Traffic: new(traffic.Total())}
	owner := func(table *placement.Table, key string) string {
		if table == nil {
			return ""
		}
		return table.Locate(key).Name
	}
	for _, hot := range traffic.Hottest(hottest) {
		s.Hottest = append(s.Hottest, hotKey{hot.Key, hot.Requests, hot.Bytes, owner(from, hot.Key), owner(to, hot.Key)})
	}
	return s
}

func (s *trafficSummary) measures() []measure { return measuresOf(s.Traffic) }

// sentence is empty without traffic.
func (s *trafficSummary) sentence() string {
	if s.Traffic == nil {
		return ""
	}
	return fmt.Sprintf("The traffic has %s.\n", describe(*s.Traffic, s.Traffic.Bytes > 0))
}

func describe(v placement.Volume, withBytes bool) string {
	keys, requests := report.Counted(v.Keys, "key"), report.Counted(v.Requests, "request")
	if withBytes {
		return fmt.Sprintf("%s, %s and %s", keys, requests, report.Bytes(v.Bytes))
	}
	return keys + " and " + requests
}

func (s *trafficSummary) hotTable() *report.Table {
	t := &report.Table{Headings: []string{"hottest key"}}
	if len(s.Hottest) > 0 && s.Hottest[0].Node != "" {
		t.Headings = append(t.Headings, "node")
	}
	t.Labels = len(t.Headings)
	measures := s.measures()[1:]
	t.Headings = cells(measures, heading, t.Headings...)
	for _, hot := range s.Hottest {
		if hot.To != "" && hot.To != hot.Node {
			hot.Node += " -> " + hot.To
		}
		volume := load{Volume: &placement.Volume{Requests: hot.Requests, Bytes: hot.Bytes}}
		t.Add(cells(measures, volume.cell, []string{shortened(hot.Key), hot.Node}[:t.Labels]...)...)
	}
	return t
}

func shortened(key string) string {
	if short := fmt.Sprintf("%.80s", key); short != key {
		return short + "..."
	}
	return key
}
