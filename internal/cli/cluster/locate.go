package cluster

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/cli/connect"
	"github.com/hashloom/hashloom/internal/cli/place"
	"github.com/hashloom/hashloom/placement"
)

func locateCommand() *cobra.Command {
	var service connect.Flags
	var lister place.Lister
	cmd := &cobra.Command{
		Use:   "locate --table NAME [--keys FILE | KEY...]",
		Short: "Print the node that owns each key now",
		Long: `Print each key and the node that owns it, separated by a tab. The table is read
once, so all the answers are of one version.

With no keys and no --keys, read one key a line from standard input.`,
		Example: "  hashloom cluster locate --table carts user:17 user:18",
		RunE: func(cmd *cobra.Command, keys []string) error {
			return lister.Run(cmd.Context(), keys, func() (*placement.Table, error) { return currentTable(cmd.Context(), &service) })
		},
	}
	service.Register(cmd)
	lister.Register(cmd)
	command.Require(cmd, "table")
	return cmd
}

func currentTable(ctx context.Context, service *connect.Flags) (*placement.Table, error) {
	client, err := service.Client(connect.Logger())
	if err != nil {
		return nil, err
	}
	current, err := client.Get(ctx, service.Table)
	if err != nil {
		return nil, err
	}
	table, err := current.Build()
	if err != nil {
		return nil, fmt.Errorf("table %q: %w", service.Table, err)
	}
	return table, nil
}
