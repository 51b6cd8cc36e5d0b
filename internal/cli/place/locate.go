package place

import (
	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/placement"
)

func locateCommand() *cobra.Command {
	var f tableFlags
	var lister Lister
	cmd := &cobra.Command{
		Use:   "locate --nodes FILE [--keys FILE | KEY...]",
		Short: "Print the node that owns each key",
		Long: `Print each key and the node that owns it, separated by a tab.

With no keys and no --keys, read one key a line from standard input.`,
		Example: `  hashloom place locate --nodes nodes.txt user:17 user:18
  hashloom place locate --nodes nodes.txt --replicas 3 --keys keys.txt.gz
  redis-cli cluster nodes | hashloom place locate --algorithm redis-cluster --nodes - --slot user:17`,
		RunE: func(cmd *cobra.Command, keys []string) error {
			return lister.Run(cmd.Context(), keys, func() (*placement.Table, error) { return f.table(cmd) }, f.nodes)
		},
	}
	f.register(cmd)
	lister.Register(cmd)
	return cmd
}
