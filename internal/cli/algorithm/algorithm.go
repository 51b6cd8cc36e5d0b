// Package algorithm has the flags that choose a placement algorithm and its parameters.
package algorithm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hashloom/hashloom/placement"
)

// Register adds --algorithm and the parameters.
func Register(cmd *cobra.Command, config *placement.Config) {
	cmd.Flags().AddFlagSet(Flags(config))
	Complete(cmd, "algorithm")
}

// Flags returns --algorithm and the parameters.
func Flags(c *placement.Config) *pflag.FlagSet {
	usage := []string{"`NAME` of the algorithm, one of"}
	for line := range slices.Chunk(Names(), 6) {
		usage = append(usage, strings.Join(line, " "))
	}
	c.Algorithm = placement.Slots
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.Var((*nameValue)(&c.Algorithm), "algorithm", strings.Join(usage, "\n"))
	flags.IntVar(&c.SlotBits, "slot-bits", 0, "slots has 2^`N` slots (default 18; take 20 above 1,000 nodes)")
	flags.IntVar(&c.VNodes, "vnodes", 0, "`N` ring points for each unit of weight (default 100; groupcache 50)")
	flags.IntVar(&c.TableSize, "table-size", 0, "a Maglev table has `N` cells, a prime (default 65537)")
	flags.StringVar(&c.HashTag, "hash-tag", "", "ketama and twemproxy hash what a key has between the characters `XY`, such as {}")
	flags.IntVar(&c.MinRingSize, "min-ring-size", 0, "envoy-ring has at least `N` points (default 1024)")
	flags.IntVar(&c.MaxRingSize, "max-ring-size", 0, "envoy-ring has at most `N` points (default 8388608; grpc-go has 4096)")
	return flags
}

// Complete makes the shell complete a flag with the names of the algorithms.
func Complete(cmd *cobra.Command, flag string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(Names(), cobra.ShellCompDirectiveNoFileComp)))
}

// Names lists the algorithms.
func Names() (names []string) {
	for _, algorithm := range placement.Algorithms() {
		names = append(names, string(algorithm))
	}
	return names
}

// Named returns the algorithm that a user typed, in any letter case. It need not exist.
func Named(name string) placement.Algorithm {
	return placement.Algorithm(strings.ToLower(strings.TrimSpace(name)))
}

type nameValue placement.Algorithm

func (v *nameValue) String() string { return string(*v) }
func (v *nameValue) Type() string   { return "string" }

func (v *nameValue) Set(name string) error {
	if !slices.Contains(placement.Algorithms(), Named(name)) {
		return fmt.Errorf("unknown algorithm %q; choose from %s", name, strings.Join(Names(), ", "))
	}
	*v = nameValue(Named(name))
	return nil
}
