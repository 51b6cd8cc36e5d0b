package nodefile

import (
	"errors"

	"github.com/hashloom/hashloom/internal/input"
	"github.com/hashloom/hashloom/placement"
)

const (
	nameColumn = iota
	weightColumn
	zoneColumn
	addrColumn
	drainedColumn
)

var columns = []input.Column{
	nameColumn:    input.Named("name", "node", "node name"),
	weightColumn:  input.Optional("weight", "weights"),
	zoneColumn:    input.Optional("zone"),
	addrColumn:    input.Optional("addr", "address"),
	drainedColumn: input.Optional("drained"),
}

// readTable makes a label of every column that is not a field.
func (l *List) readTable() error {
	table, err := l.file.Table(columns...)
	if err != nil {
		return err
	}
	var totalWeight int64
	return table.Each(func() error {
		node := placement.Node{Name: table.Text(nameColumn), Zone: table.Text(zoneColumn), Addr: table.Text(addrColumn), Labels: table.Others()}
		if isComment(node.Name) || isComment(string(table.Raw())) {
			return nil
		}
		weight, err := table.Whole(weightColumn, 1)
		if err != nil {
			return err
		}
		if weight == totalWeight && len(l.Nodes) > 1 {
			if err := input.CheckNotTotal(node.Name); err != nil {
				return table.At(err)
			}
		}
		totalWeight += weight
		if err := errors.Join(setWeight(&node, weight), setDrained(&node, table.Text(drainedColumn))); err != nil {
			return table.At(err)
		}
		return l.add(node, table.Line())
	})
}
