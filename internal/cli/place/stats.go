package place

import (
	"bufio"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/cli/report"
)

type statsFlags struct {
	tableFlags
	traffic trafficFlags
	report  command.ReportFlags
}

func statsCommand() *cobra.Command {
	var f statsFlags
	cmd := &cobra.Command{
		Use:   "stats --nodes FILE",
		Short: "Show how evenly keys spread",
		Long: `Show the share of the keys that each node and zone owns.

Peak/mean is the load of the fullest node over what its weight calls for: 1 is
perfectly even. Without --keys the figures are for all possible keys.`,
		Example: `  hashloom place stats --nodes nodes.txt
  hashloom place stats --nodes nodes.txt --algorithm ring --keys traffic.csv`,
		Args: cobra.NoArgs,
		RunE: f.run,
	}
	f.register(cmd)
	f.traffic.register(cmd)
	f.report.Register(cmd)
	return cmd
}

func (f *statsFlags) run(cmd *cobra.Command, _ []string) error {
	if err := command.CheckFiles([]string{f.nodes, f.traffic.path}, f.report.Output); err != nil {
		return err
	}
	table, err := f.table(cmd)
	if err != nil {
		return err
	}
	traffic, err := f.traffic.read()
	if err != nil {
		return err
	}
	return f.report.Write(&statsReport{
		newSpread(table, table.Spread(traffic), traffic),
		summarize(traffic, f.traffic.hottest, table, nil),
	})
}

type statsReport struct {
	spread
	trafficSummary
}

func (r *statsReport) WriteText(w *bufio.Writer) {
	fmt.Fprintf(w, "%s, %s.\n%s", report.Counted(len(r.Nodes), "node"), r.Algorithm, r.sentence())
	measures := r.measures()
	nodes := r.nodeTable(measures)
	nodes.Add(cells(measures, func(m measure) string { return report.Ratio(m.peakToMean(&r.spread)) }, "peak/mean", "")...)
	writeTables(w, nodes, r.zoneTable(measures), r.hotTable())
}
