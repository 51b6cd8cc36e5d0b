package placement

import (
	"slices"

	"github.com/hashloom/hashloom/placement/internal/engine"
)

// With returns a table that has node: in place of the one of the same name, or
// else at the end of the list. It is how a node joins, is drained or changes
// weight. The result equals what [New] gives for the same list.
func (t *Table) With(node Node) (*Table, error) {
	next := &Table{scheme: t.scheme, config: t.config, byName: t.byName}
	at, found := t.find(node.Name)
	var oldWeight int
	if found {
		next.nodes = slices.Clone(t.nodes)
		oldWeight = t.nodes[t.byName[at]].activeWeight()
	} else {
		if err := checkNodeCount(len(t.nodes) + 1); err != nil {
			return nil, err
		}
		next.nodes = slices.Concat(t.nodes, []Node{{}})
		next.byName = slices.Concat(t.byName[:at], []engine.ID{engine.ID(len(t.nodes))}, t.byName[at:])
	}
	id := next.byName[at]
	if err := next.setNode(int(id), node); err != nil {
		return nil, err
	}
	newWeight := next.nodes[id].activeWeight()
	if newWeight == oldWeight && t.config.Algorithm != RedisCluster { // whose labels count too
		return next.finish(func([]engine.Member, *Table) (engine.Engine, error) { return t.engine, nil })
	}
	return next.finish(t.rebuilder(at, oldWeight > 0, newWeight > 0))
}

// Without returns a table that lacks the named node. It is an error if there is
// no such node, or if none would be left to take keys.
func (t *Table) Without(name string) (*Table, error) {
	at, found := t.find(name)
	if !found {
		return nil, unknownNode(name)
	}
	gone := t.byName[at]
	next := &Table{
		scheme: t.scheme,
		config: t.config,
		nodes:  slices.Concat(t.nodes[:gone], t.nodes[gone+1:]),
		byName: slices.Concat(t.byName[:at], t.byName[at+1:]),
	}
	for i, id := range next.byName {
		if id > gone {
			next.byName[i]--
		}
	}
	return next.finish(t.rebuilder(at, !t.nodes[gone].Drained, false))
}

// rebuilder returns the cheapest way to an engine in which the node at this
// place in byName has left, joined, or both.
func (t *Table) rebuilder(at int, left, joined bool) builder {
	slots, ok := t.engine.(*engine.Slots)
	if !ok {
		return t.scheme.build
	}
	change := engine.Change{Left: left, Joined: joined}
	for _, id := range t.byName[:at] {
		if !t.nodes[id].Drained {
			change.Seat++
		}
	}
	return func(members []engine.Member, _ *Table) (engine.Engine, error) {
		return slots.Apply(change, members), nil
	}
}
