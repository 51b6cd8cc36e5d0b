package social

import (
	"bufio"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/cli/report"
	"github.com/hashloom/hashloom/socialhash"
)

func scoreCommand() *cobra.Command {
	var (
		f   scoredFlags
		out command.PageFlags
	)
	cmd := &cobra.Command{
		Use:     "score --assignment FILE [GRAPH]",
		Short:   "Compare an assignment with plain hashing",
		Long:    "Report the fanout, cut and imbalance of an assignment, beside those of plain hashing.",
		Example: "  hashloom social score --assignment groups.tsv --html score.html friends.csv.gz",
		RunE: func(cmd *cobra.Command, args []string) error {
			w, score, err := f.score(cmd, args, out.Output, out.HTML)
			if err != nil {
				return err
			}
			groups := len(score.Loads)
			r := scoreReport{figuresOf(score), figuresOf(w.Score(w.Hashed(groups))), w.Objects(), w.Queries(), groups, score.Unknown}
			return out.Write(&r, func(w *bufio.Writer) error { return r.page().WriteHTML(w) })
		},
	}
	f.register(cmd)
	out.Register(cmd)
	return cmd
}

type figures struct {
	Cut       int64   `json:"cut"`
	Fanout    float64 `json:"fanout"`
	Imbalance float64 `json:"imbalance"`
	CutShare  float64 `json:"cut_share"`
	byFanout  []int64
}

func figuresOf(s socialhash.Score) figures {
	return figures{s.Cut, s.Fanout, s.Imbalance, s.CutShare, s.ByFanout}
}

type scoreReport struct {
	figures
	Hashed  figures `json:"hashed"`
	Objects int     `json:"objects"`
	Queries int     `json:"queries"`
	Groups  int     `json:"groups"`
	Unknown int     `json:"unknown"`
}

const ours, hashed = "this assignment", "plain hashing"

func (r *scoreReport) summary() string {
	return fmt.Sprintf("%s in %s. A query touches %s groups, against %s with plain hashing.",
		report.Counted(r.Objects, "object"), report.Counted(r.Groups, "group"), report.Ratio(r.Fanout), report.Ratio(r.Hashed.Fanout))
}

func (r *scoreReport) table() *report.Table {
	t := &report.Table{Headings: []string{"", "fanout", "cut", "share cut", "imbalance"}, Labels: 1}
	add := func(name string, f figures) {
		t.Add(name, report.Ratio(f.Fanout), report.Count(f.Cut), report.Percent(f.CutShare), report.Percent(f.Imbalance))
	}
	add(ours, r.figures)
	add(hashed, r.Hashed)
	return t
}

func (r *scoreReport) WriteText(w *bufio.Writer) {
	fmt.Fprintln(w, r.summary())
	r.table().WriteText(w)
}

func (r *scoreReport) page() *report.Page {
	mean := &report.Chart{Labels: []string{ours, hashed}, Format: report.Ratio,
		Series: []report.Series{{Name: "fanout", Values: []float64{r.Fanout, r.Hashed.Fanout}}}}
	spread := &report.Chart{Format: report.Percent, Series: []report.Series{{Name: ours}, {Name: hashed}}}
	for low, high := 1, 1; low < max(len(r.byFanout), len(r.Hashed.byFanout)); low, high = high+1, 2*high {
		label := strconv.Itoa(low)
		if high > low {
			label += " to " + strconv.Itoa(high)
		}
		spread.Labels = append(spread.Labels, label)
		for i, f := range []figures{r.figures, r.Hashed} {
			spread.Series[i].Values = append(spread.Series[i].Values, f.share(low, high))
		}
	}
	return &report.Page{Title: "Social Hash score", Summary: r.summary(), Sections: []report.Section{
		{Heading: "Groups touched by a query", Text: "The mean. Lower is better.", Chart: mean, Table: r.table()},
		{Heading: "Queries by groups touched", Text: "The share of the queries that touch so many groups.", Chart: spread},
	}}
}

// share returns that of the queries with a fanout from low to high.
func (f figures) share(low, high int) float64 {
	var part, all int64
	for fanout, weight := range f.byFanout {
		if all += weight; fanout >= low && fanout <= high {
			part += weight
		}
	}
	return float64(part) / float64(max(1, all))
}
