// Package nodefile reads lists of nodes, as docs/files.md specifies them.
package nodefile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashloom/hashloom/internal/input"
	"github.com/hashloom/hashloom/placement"
)

// A List is the nodes of a file.
type List struct {
	Nodes []placement.Node
	// IsRedisCluster is whether the file is the output of CLUSTER NODES.
	IsRedisCluster bool

	file  *input.File
	lines []int             // by node
	zones map[string]string // by their names in lower case
}

// Read reads the file at path, as lines or as a table. If it is for ketama or
// twemproxy, among other algorithms, it may hold twemproxy's server lines.
func Read(path string, algorithms ...placement.Algorithm) (*List, error) {
	l := &List{zones: map[string]string{}}
	err := input.With(path, func(f *input.File) error {
		l.file = f
		hasHeader, err := f.HasHeader(columns...)
		switch {
		case err != nil:
			return err
		case hasHeader || f.IsTable():
			return l.readTable()
		}
		return l.readLines(slices.Contains(algorithms, placement.Ketama) || slices.Contains(algorithms, placement.Twemproxy))
	})
	return l, err
}

func (l *List) add(node placement.Node, line int) error {
	if len(l.Nodes) == placement.MaxNodes {
		return l.file.At(line, fmt.Errorf("more than the limit of %d nodes", placement.MaxNodes))
	}
	// Taken as two zones, they would put two replicas in one.
	if other, known := l.zones[strings.ToLower(node.Zone)]; known && other != node.Zone {
		return l.file.At(line, fmt.Errorf("the zones %q and %q differ only in letter case", other, node.Zone))
	}
	l.zones[strings.ToLower(node.Zone)] = node.Zone
	l.Nodes, l.lines = append(l.Nodes, node), append(l.lines, line)
	return nil
}

// Table builds a table of the nodes. An error about them names file and line.
func (l *List) Table(config placement.Config) (*placement.Table, error) {
	table, err := placement.New(l.Nodes, config)
	if err == nil {
		return table, nil
	}
	if fault, ok := errors.AsType[*placement.NodeError](err); ok {
		return nil, l.file.At(l.lines[fault.Index], err)
	}
	if errors.Is(err, placement.ErrNoNodes) {
		return nil, fmt.Errorf("%s: %w", l.file.Name, err)
	}
	return nil, err
}

// setWeight takes 0 as drained. It leaves other checks to package placement.
func setWeight(node *placement.Node, weight int64) error {
	if int64(int(weight)) != weight {
		return fmt.Errorf("weight %d is above the limit of %d", weight, placement.MaxWeight)
	}
	node.Weight, node.Drained = int(weight), node.Drained || weight == 0
	return nil
}

// setDrained reads a field that would otherwise pass for a label, and leave the
// node taking keys.
func setDrained(node *placement.Node, text string) error {
	switch strings.ToLower(text) {
	case "true", "yes", "1":
		node.Drained = true
	case "false", "no", "0", "":
	default:
		return fmt.Errorf("drained: %.40q is neither true nor false", text)
	}
	return nil
}
