package place

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/nodefile"
	"github.com/hashloom/hashloom/placement"
)

// tableFlags describe one table.
type tableFlags struct {
	nodes  string
	config placement.Config
}

func (f *tableFlags) register(cmd *cobra.Command) {
	nodesFlag(cmd, &f.nodes, "nodes", "the node `FILE`")
	cmd.Flags().AddFlagSet(configFlags(&f.config))
	completeAlgorithms(cmd, "algorithm")
}

func nodesFlag(cmd *cobra.Command, path *string, name, usage string) {
	cmd.Flags().StringVar(path, name, "", usage)
	command.Require(cmd, name)
}

func configFlags(c *placement.Config) *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.StringVar((*string)(&c.Algorithm), "algorithm", string(placement.Slots), "`NAME` of the algorithm, one of"+wrapped(algorithmNames()))
	flags.IntVar(&c.SlotBits, "slot-bits", 0, "slots has 2^`N` slots (default 18; take 20 above 1,000 nodes)")
	flags.IntVar(&c.VNodes, "vnodes", 0, "`N` ring points for each unit of weight (default 100; groupcache 50)")
	flags.IntVar(&c.TableSize, "table-size", 0, "a Maglev table has `N` cells, a prime (default 65537)")
	flags.StringVar(&c.HashTag, "hash-tag", "", "ketama and twemproxy hash what a key has between the characters `XY`, such as {}")
	flags.IntVar(&c.MinRingSize, "min-ring-size", 0, "envoy-ring has at least `N` points (default 1024)")
	flags.IntVar(&c.MaxRingSize, "max-ring-size", 0, "envoy-ring has at most `N` points (default 8388608; grpc-go has 4096)")
	return flags
}

func algorithmNames() []string {
	var names []string
	for _, algorithm := range placement.Algorithms() {
		names = append(names, string(algorithm))
	}
	return names
}

// wrapped lists names over several lines of help.
func wrapped(names []string) string {
	var list strings.Builder
	for i, name := range names {
		if i%6 == 0 {
			list.WriteString("\n")
		}
		list.WriteString(name + " ")
	}
	return strings.ReplaceAll(strings.TrimRight(list.String(), " "), " \n", "\n")
}

func completeAlgorithms(cmd *cobra.Command, flag string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(algorithmNames(), cobra.ShellCompDirectiveNoFileComp)))
}

// table builds the table. Its file may be written for any of the other algorithms.
func (f *tableFlags) table(cmd *cobra.Command, others ...placement.Algorithm) (*placement.Table, error) {
	f.config.Algorithm = algorithmNamed(string(f.config.Algorithm))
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

func algorithmNamed(name string) placement.Algorithm {
	return placement.Algorithm(strings.ToLower(strings.TrimSpace(name)))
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
