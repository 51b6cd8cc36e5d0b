package socialhash

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/hashloom/hashloom/placement"
	"github.com/hashloom/hashloom/socialhash/internal/balance"
)

// DefaultTolerance is the tolerance unless [BalanceConfig] gives another.
const DefaultTolerance = 0.1

// cooldown is the number of rounds for which a group that has moved is left alone, if
// others can move instead.
const cooldown = 4

// A Group is what [Balance] knows of one.
type Group struct {
	// History is its loads, by period, the oldest first, and then by dimension. A group
	// that has none has no load.
	History [][]float64
	// MoveCost is in any unit that all groups share. If it is 0 for all, a move costs the
	// group's load in the dimension "size" or "storage", or else the first.
	MoveCost float64
}

// BalanceConfig says how to balance. The zero value is a first round in one dimension.
type BalanceConfig struct {
	// Dimensions names the kinds of load; the default is "load". A node's capacity in each is
	// its label of that name, in any letter case; for the first, "capacity" will do. Where no node
	// has the label there is no capacity, and nodes take shares by weight.
	Dimensions []string
	// Tolerance is the fraction by which a node may exceed its fair share of a load.
	Tolerance *float64
	// Previous is the Owners of earlier plans, the oldest first. Moves start from the last,
	// and the four before it show which groups have moved lately.
	Previous [][]string
}

// A Plan puts groups on nodes.
type Plan struct {
	// Owners is, by group, the name of its node.
	Owners    []string
	Transfers []Transfer
	// Nodes has those that are not drained.
	Nodes []NodeLoad
	// Level is whether every node is within its bounds. Large groups can rule that out. Every
	// node is within its capacities regardless.
	Level bool
}

// A Transfer is a group that changes node.
type Transfer struct {
	Group    int
	From, To string
	Cost     float64
}

// A NodeLoad has figures by dimension.
type NodeLoad struct {
	Name string
	// Forecast is the load expected in the next period.
	Forecast []float64
	// Bound is the fair share plus the tolerance, or the capacity if that is less.
	Bound []float64
	// Capacity is infinite where none was given.
	Capacity []float64
}

// Balance puts groups on nodes. It forecasts their loads, and moves groups only to bring
// a node within its bounds, to empty one that has left or is drained, or to fill one that
// holds nothing. It prefers cheap moves, and keeps groups with near numbers together. If it
// cannot meet the capacities, the error wraps [ErrNoFit] and says why.
func Balance(ctx context.Context, nodes []placement.Node, groups []Group, config BalanceConfig) (*Plan, error) {
	if len(config.Dimensions) == 0 {
		config.Dimensions = []string{"load"}
	}
	nodes, _, err := checkNodes(nodes)
	if err != nil {
		return nil, err
	}
	nodes = slices.DeleteFunc(nodes, func(n placement.Node) bool { return n.Drained })
	p := &balance.Problem{Tolerance: *cmp.Or(config.Tolerance, new(DefaultTolerance))}
	if err := cmp.Or(config.check(groups, p.Tolerance), config.describeNodes(p, nodes)); err != nil {
		return nil, err
	}
	config.describeGroups(p, groups, nodes)
	if err := config.checkRoom(p); err != nil {
		return nil, err
	}
	result := p.Solve(ctx)
	if err := ctx.Err(); err != nil {
		return nil, err
	} else if result == nil {
		return nil, noFitf("the nodes have enough capacity in all, but no way was found to pack the groups into it; add a node, or use more and smaller groups")
	}
	plan := &Plan{Level: result.Level}
	for i, node := range nodes {
		plan.Nodes = append(plan.Nodes, NodeLoad{node.Name, result.Loads[i], result.Bounds[i], p.Nodes[i].Capacity})
	}
	for g, owner := range result.Owners {
		plan.Owners = append(plan.Owners, nodes[owner].Name)
		if from := config.owner(g, 0); from != "" && from != nodes[owner].Name {
			plan.Transfers = append(plan.Transfers, Transfer{g, from, nodes[owner].Name, p.Groups[g].Cost})
		}
	}
	return plan, nil
}

// owner returns the node of a group that many rounds before the last, or "".
func (c *BalanceConfig) owner(g, roundsAgo int) string {
	if round := len(c.Previous) - 1 - roundsAgo; round >= 0 && g < len(c.Previous[round]) {
		return c.Previous[round][g]
	}
	return ""
}

func isAmount(x float64) bool { return x >= 0 && x <= 1e100 }

func (c *BalanceConfig) check(groups []Group, tolerance float64) error {
	if len(groups) == 0 || len(groups) > MaxGroups {
		return fmt.Errorf("there are %d groups, and must be from 1 to %d", len(groups), MaxGroups)
	}
	if !isAmount(tolerance) {
		return fmt.Errorf("the tolerance is %v, and must be a fraction from 0, such as 0.1", tolerance)
	}
	for g, group := range groups {
		for _, loads := range group.History {
			if len(loads) != len(c.Dimensions) || slices.ContainsFunc(loads, func(x float64) bool { return !isAmount(x) }) {
				return fmt.Errorf("group %d has the loads %v, and needs a number from 0 for each of %q", g, loads, c.Dimensions)
			}
		}
		if !isAmount(group.MoveCost) {
			return fmt.Errorf("group %d has the cost %v", g, group.MoveCost)
		}
	}
	return nil
}

func (c *BalanceConfig) describeNodes(p *balance.Problem, nodes []placement.Node) error {
	p.Nodes = make([]balance.Node, len(nodes))
	for d, dimension := range c.Dimensions {
		var with, without string
		for i, node := range nodes {
			text := label(node, dimension)
			if d == 0 && text == "" {
				text = label(node, "capacity")
			}
			capacity, share := math.Inf(1), float64(node.Weight)
			if text == "" {
				without = node.Name
			} else {
				var err error
				if capacity, err = strconv.ParseFloat(text, 64); err != nil || !isAmount(capacity) {
					return fmt.Errorf("node %q has the capacity %s=%.40s; give a plain number from 0, in the unit of the loads", node.Name, dimension, text)
				}
				with, share = node.Name, capacity
			}
			p.Nodes[i].Capacity, p.Nodes[i].Share = append(p.Nodes[i].Capacity, capacity), append(p.Nodes[i].Share, share)
		}
		if with != "" && without != "" {
			return fmt.Errorf("node %q has a capacity for %s, and node %q has none", with, dimension, without)
		}
	}
	return nil
}

func label(node placement.Node, name string) string {
	for _, key := range slices.Sorted(maps.Keys(node.Labels)) {
		if strings.EqualFold(key, name) {
			return node.Labels[key]
		}
	}
	return ""
}

func (c *BalanceConfig) describeGroups(p *balance.Problem, groups []Group, nodes []placement.Node) {
	places := map[string]int32{} // from 1, so that a node that is gone gives balance.Nowhere
	for i, node := range nodes {
		places[node.Name] = int32(i + 1)
	}
	hasCosts := slices.ContainsFunc(groups, func(g Group) bool { return g.MoveCost > 0 })
	size := max(0, slices.IndexFunc(c.Dimensions, func(d string) bool { return strings.EqualFold(d, "size") || strings.EqualFold(d, "storage") }))
	for g, group := range groups {
		next := balance.Group{Load: balance.Forecast(group.History, len(c.Dimensions)), Cost: group.MoveCost, Home: places[c.owner(g, 0)] - 1, Left: balance.Nowhere}
		if !hasCosts {
			next.Cost = next.Load[size]
		}
		for ago := cooldown; ago > 0; ago-- {
			if earlier := c.owner(g, ago); earlier != "" && earlier != c.owner(g, 0) {
				next.MovedLately, next.Left = true, places[earlier]-1
			}
		}
		p.Groups = append(p.Groups, next)
	}
}

// checkRoom finds the plain reasons why nothing can fit.
func (c *BalanceConfig) checkRoom(p *balance.Problem) error {
	for d, dimension := range c.Dimensions {
		var load, room, largest float64
		for _, node := range p.Nodes {
			room, largest = room+node.Capacity[d], max(largest, node.Capacity[d])
		}
		for g, group := range p.Groups {
			if load += group.Load[d]; group.Load[d] > largest {
				return noFitf("group %d alone is forecast to need %.10g of %s, and the largest node has %.10g", g, group.Load[d], dimension, largest)
			}
		}
		if load > room*balance.Rounding {
			return noFitf("the groups are forecast to need %.10g of %s, and the nodes have %.10g", load, dimension, room)
		}
	}
	return nil
}
