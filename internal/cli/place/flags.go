package place

import (
	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/internal/cli/algorithm"
	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/cli/keyfile"
	"github.com/hashloom/hashloom/internal/nodefile"
	"github.com/hashloom/hashloom/placement"
)

// tableFlags describe one table.
type tableFlags struct {
	nodes  string
	config placement.Config
}

func (f *tableFlags) register(cmd *cobra.Command) {
	nodesFlag(cmd, &f.nodes, "nodes", "read the nodes from `FILE`")
	algorithm.Register(cmd, &f.config)
}

func nodesFlag(cmd *cobra.Command, path *string, name, usage string) {
	cmd.Flags().StringVar(path, name, "", usage)
	command.Require(cmd, name)
}

// table builds the table. Its file may be written for any of the other algorithms.
func (f *tableFlags) table(cmd *cobra.Command, others ...placement.Algorithm) (*placement.Table, error) {
	if err := f.config.Validate(); err != nil {
		return nil, command.Usagef("%v", err)
	}
	list, err := nodefile.Read(f.nodes, append(others, f.config.Algorithm)...)
	if err != nil {
		return nil, err
	}
	if list.IsRedisCluster && f.config.Algorithm == placement.Slots && !cmd.Flags().Changed("algorithm") {
		return nil, command.Usagef("%s is the output of CLUSTER NODES: add --algorithm redis-cluster, or name another algorithm", f.nodes)
	}
	table, err := list.Table(f.config)
	if err == nil && table.Warning() != "" {
		command.Notef(cmd, "warning: %s: %s", f.nodes, table.Warning())
	}
	return table, err
}

func replicasFlag(cmd *cobra.Command, n *int, usage string) {
	cmd.Flags().IntVar(n, "replicas", 1, usage)
}

func checkReplicas(n int) error {
	if n < 1 {
		return command.Usagef("--replicas must be at least 1, not %d", n)
	}
	return nil
}

// trafficFlags name real traffic to judge a placement by.
type trafficFlags struct {
	path    string
	column  keyfile.Column
	hottest int
}

func (f *trafficFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.path, "keys", "", "use the traffic in `FILE`: a key a line, or a CSV of key, bytes and requests")
	f.column.Register(cmd)
	cmd.Flags().IntVar(&f.hottest, "top", 5, "show the `N` hottest keys of the traffic")
}

// read returns nil if no traffic was named.
func (f *trafficFlags) read() (*placement.Traffic, error) {
	if f.hottest < 0 {
		return nil, command.Usagef("--top must be at least 0, not %d", f.hottest)
	} else if f.path == "" {
		return nil, nil
	}
	return f.column.ReadTraffic(f.path)
}
