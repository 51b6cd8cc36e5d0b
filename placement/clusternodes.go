package placement

import (
	"errors"
	"slices"
	"strings"
)

// ParseClusterNode reads one line of a Redis or Valkey cluster's CLUSTER NODES
// output or nodes.conf. It returns a node for [RedisCluster], named ip:port and
// with its slots in [SlotsLabel], or false for a line that describes no master.
//
// A slot that is being migrated stays with the node that it is leaving, which is
// the one that clients ask first.
func ParseClusterNode(line string) (Node, bool, error) {
	const address, flags, linkState, firstSlot = 1, 2, 7, 8
	fields := strings.Fields(line)
	switch {
	case len(fields) == 0 || fields[0] == "vars":
		return Node{}, false, nil
	case len(fields) < firstSlot || !strings.HasSuffix(fields[linkState], "connected"):
		return Node{}, false, errors.New("not a line of CLUSTER NODES: want id, address, flags, master, ping, pong, epoch, link state and slots")
	}
	slots := slices.DeleteFunc(fields[firstSlot:], func(field string) bool { return strings.HasPrefix(field, "[") })
	has := func(flag string) bool { return slices.Contains(strings.Split(fields[flags], ","), flag) }
	// After a failover the old master stays listed, perhaps at a reused address.
	if !has("master") || len(slots) == 0 && (has("fail") || has("noaddr")) {
		return Node{}, false, nil
	}
	name, _, _ := strings.Cut(fields[address], "@")
	return Node{Name: name, Labels: map[string]string{SlotsLabel: strings.Join(slots, ",")}}, true, nil
}
