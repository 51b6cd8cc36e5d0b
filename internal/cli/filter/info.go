package filter

import (
	"bufio"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/filter"
	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/cli/report"
	"github.com/hashloom/hashloom/internal/cli/sizing"
)

func infoCommand() *cobra.Command {
	var flags command.ReportFlags
	cmd := &cobra.Command{
		Use:   "info FILTER",
		Short: "Show how large and how full a filter is",
		Long: `Check a filter and show how large and how full it is.

The count leaves out keys that the filter mistook for repeats. The estimate and the
current rate come from its bits, so a filter in Redis is downloaded.`,
		Example: `  hashloom filter info listed.filter`,
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := command.CheckDistinct(flags.Output, args[0]); err != nil {
				return err
			}
			sizing.SpareMemory()
			return withLocal(cmd.Context(), args[0], func(f filter.Filter) error {
				return flags.Write(&infoReport{f.Info(), f.Estimate()})
			})
		},
	}
	flags.Register(cmd)
	return cmd
}

type infoReport struct {
	filter.Info
	filter.Estimate
}

func (r *infoReport) WriteText(w *bufio.Writer) {
	for _, row := range [][2]string{
		{"kind", string(r.Kind)},
		{"size", report.Bytes(int64(r.Bytes))},
		{"probes", strconv.Itoa(r.Probes)},
		{"capacity", report.Count(int64(r.Capacity))},
		{"count", report.Count(int64(r.Info.Count))},
		{"estimated count", report.Count(int64(r.Estimate.Count))},
		{"rate asked", percent(r.Info.Rate)},
		{"current rate", percent(r.Estimate.Rate)},
	} {
		fmt.Fprintf(w, "%-15s  %s\n", row[0], row[1])
	}
}

// percent keeps three significant digits, however low a rate is.
func percent(rate float64) string { return strconv.FormatFloat(100*rate, 'g', 3, 64) + "%" }
