package cluster

import (
	"bufio"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/cluster/api"
	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/cli/connect"
	"github.com/hashloom/hashloom/internal/cli/report"
)

func statusCommand() *cobra.Command {
	var service connect.Flags
	var output command.ReportFlags
	cmd := &cobra.Command{
		Use:     "status [--table NAME]",
		Short:   "Show a table's version, members and shares, or list the tables",
		Example: "  hashloom cluster status --table carts --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			client, err := service.Client(connect.Logger())
			if err != nil {
				return err
			}
			if !cmd.Flags().Changed("table") {
				listing, err := client.Tables(cmd.Context())
				if err != nil {
					return err
				}
				return output.Write(listingReport(listing))
			}
			status, err := client.Status(cmd.Context(), service.Table)
			if err != nil {
				return err
			}
			return output.Write(statusReport(status))
		},
	}
	service.Register(cmd)
	output.Register(cmd)
	return cmd
}

type listingReport api.Listing

func (r listingReport) WriteText(w *bufio.Writer) {
	fmt.Fprintf(w, "%s at version %d of store %s\n", report.Counted(len(r.Tables), "table"), r.Version, r.Store)
	table := report.Table{Headings: []string{"table", "algorithm", "nodes"}, Labels: 2}
	for _, t := range r.Tables {
		table.Add(t.Name, string(t.Algorithm), report.Count(t.Nodes))
	}
	table.WriteText(w)
}

type statusReport api.Status

func (r statusReport) WriteText(w *bufio.Writer) {
	fmt.Fprintf(w, "%s, %s, at version %d of store %s, digest %s\n",
		report.Counted(len(r.Nodes), "node"), r.Config.Algorithm, r.Version, r.Store, r.Digest)
	if r.Problem != "" {
		fmt.Fprintf(w, "Routers keep their last table: %s\n", r.Problem)
	}
	table := report.Table{Headings: []string{"node", "state", "addr", "zone", "weight", "share"}, Labels: 4}
	for _, n := range r.Nodes {
		state := string(n.State)
		if n.Drained {
			state += ", drained"
		}
		table.Add(n.Name, state, n.Addr, n.Zone, report.Count(n.Weight), report.Percent(n.Share))
	}
	table.WriteText(w)
}
