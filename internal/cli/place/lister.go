package place

import (
	"cmp"
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/cli/keyfile"
	"github.com/hashloom/hashloom/placement"
)

// A Lister is the part of a locate command that does not depend on where the table
// comes from: it writes keys with their nodes, a line each.
type Lister struct {
	keys     keyfile.Locator
	replicas int
	slot     bool
	table    *placement.Table
}

// Register adds the flags.
func (l *Lister) Register(cmd *cobra.Command) {
	l.keys.Register(cmd)
	replicasFlag(cmd, &l.replicas, "print the first `N` nodes for each key, the owner first")
	cmd.Flags().BoolVar(&l.slot, "slot", false, "print the key's slot after its nodes")
}

// Run lists the given keys, or else those of a file. Inputs are the other files
// that the command reads.
func (l *Lister) Run(ctx context.Context, keys []string, load func() (*placement.Table, error), inputs ...string) (err error) {
	if err := cmp.Or(checkReplicas(l.replicas), l.keys.Choose(keys, inputs...)); err != nil {
		return err
	}
	if l.table, err = load(); err != nil {
		return err
	}
	if _, hasSlots := l.table.Slot(""); l.slot && !hasSlots {
		return command.Usagef("--slot: %s has no slots", l.table.Config().Algorithm)
	}
	headings := []string{"node"}
	if l.replicas > 1 { // the first replica list sets up megabytes that owners alone do not need
		for i := range len(l.table.Replicas(nil, "", l.replicas)) - 1 {
			headings = append(headings, "node"+strconv.Itoa(i+2))
		}
	}
	if l.slot {
		headings = append(headings, "slot")
	}
	return l.keys.Write(ctx, headings, l.newAnswer)
}

func (l *Lister) newAnswer() keyfile.Answer {
	var nodes []*placement.Node
	return func(line []byte, key string) []byte {
		if l.replicas <= 1 {
			line = append(append(line, '\t'), l.table.Locate(key).Name...)
		} else {
			nodes = l.table.Replicas(nodes[:0], key, l.replicas)
			for _, node := range nodes {
				line = append(append(line, '\t'), node.Name...)
			}
		}
		if l.slot {
			slot, _ := l.table.Slot(key)
			line = strconv.AppendInt(append(line, '\t'), int64(slot), 10)
		}
		return line
	}
}
