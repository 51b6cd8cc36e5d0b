package cluster

import (
	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/cli/connect"
)

func drainCommand() *cobra.Command {
	var service connect.Flags
	var name string
	var undo bool
	cmd := &cobra.Command{
		Use:   "drain --table NAME --name NAME [--undo]",
		Short: "Move a node's keys to the others while it stays listed",
		Long: `Move a node's keys to the others while it stays listed.

The node stays drained through outages and crashes: until --undo, or until it
leaves without a grace period.`,
		Example: "  hashloom cluster drain --table carts --name cart-1",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			client, err := service.Client(connect.Logger())
			if err != nil {
				return err
			}
			if _, err := client.Drain(cmd.Context(), service.Table, name, !undo); err != nil {
				return err
			}
			if status, err := client.Status(cmd.Context(), service.Table); err == nil && status.Problem != "" {
				command.Notef(cmd, "routers keep their last table: %s", status.Problem)
			}
			return nil
		},
	}
	service.Register(cmd)
	cmd.Flags().StringVar(&name, "name", "", "the node's `NAME`")
	cmd.Flags().BoolVar(&undo, "undo", false, "give the node its keys back")
	command.Require(cmd, "table", "name")
	return cmd
}
