package graph

import (
	"math/bits"
	"slices"
)

// Clustering says how to gather vertices into clusters.
type Clustering struct {
	MaxWeight int64
	Seed      uint64
	// Within, if not nil, gives each vertex a class. No cluster spans two.
	Within []int32
}

type clusterer struct {
	Clustering
	network   Network
	weights   []int64
	labels    []int32
	loads     []int64 // by label
	favorites []int32 // by vertex, the label that it would take if there were room
}

// Cluster propagates labels: each vertex joins the cluster with room that it is
// most strongly tied to. It returns each vertex's cluster, and their number.
func (config Clustering) Cluster(network Network) (labels []int32, n int) {
	rows, weights := network.Vertices()
	c := clusterer{config, network, weights, Identity(len(weights)), slices.Clone(weights), make([]int32, len(weights))}
	order, tallies := byDegree(rows), NewTallies(len(weights))
	const passes = 2
	for range passes {
		moved := 0
		tallies.Sweep(order, len(rows.Items), c.propose, func(t *Tally, v, to int32) {
			from, w := c.labels[v], weights[v]
			// An earlier commit may have emptied or filled the target, or joined v.
			if to == NoProposal || c.loads[to] == 0 || c.loads[to]+w > c.MaxWeight || from == v && c.loads[v] > w {
				if to = c.propose(t, v); to == Stay {
					return
				}
			}
			c.labels[v] = to
			c.loads[from] -= w
			c.loads[to] += w
			moved++
		})
		if moved*50 < len(order) {
			break
		}
	}
	c.packLeftovers()
	return c.labels, renumber(c.labels)
}

// byDegree puts small vertices first, so that they choose before hubs fill up.
func byDegree(rows *Rows) []int32 {
	classes := make([]int32, rows.Len())
	for v := range classes {
		classes[v] = int32(bits.Len(uint(rows.Size(int32(v)))))
	}
	return Members(classes, 32).Items
}

func (c *clusterer) propose(t *Tally, v int32) int32 {
	c.network.Ties(v, c.labels, t)
	own, room := c.labels[v], c.MaxWeight-c.weights[v]
	salt := uint32(Mix(c.Seed + uint64(v)))
	// A rank is a tie, with a hash in its low bits to decide between equals.
	const hashBits = 12
	best, bestRank := own, t.Sums[own]<<hashBits|(1<<hashBits-1)
	favorite, strongest := int32(Stay), int64(0)
	for _, label := range t.Labels() {
		tie := t.Sums[label]
		if c.Within != nil && c.Within[label] != c.Within[v] {
			continue
		}
		if tie > strongest {
			favorite, strongest = label, tie
		}
		rank := tie<<hashBits | int64((uint32(label)^salt)*0x9e3779b1>>(32-hashBits))
		if rank > bestRank && c.loads[label] <= room {
			best, bestRank = label, rank
		}
	}
	t.Clear()
	c.favorites[v] = favorite
	if best == own || 2*(bestRank>>hashBits) < strongest {
		return Stay
	}
	return best
}

// packLeftovers joins vertices that are still alone and favour the same cluster, or none.
func (c *clusterer) packLeftovers() {
	open := slices.Repeat([]int32{-1}, len(c.labels)+1) // by favourite
	for v, label := range c.labels {
		w := c.weights[v]
		if label != int32(v) || c.loads[v] != w {
			continue
		}
		pack := &open[c.favorites[v]+1]
		if *pack < 0 || c.loads[*pack]+w > c.MaxWeight || c.Within != nil && c.Within[*pack] != c.Within[v] {
			*pack = label
			continue
		}
		c.labels[v] = *pack
		c.loads[*pack] += w
	}
}

func renumber(labels []int32) int {
	numbers, n := make([]int32, len(labels)), int32(0)
	for v, label := range labels {
		if numbers[label] == 0 {
			n++
			numbers[label] = n
		}
		labels[v] = numbers[label] - 1
	}
	return int(n)
}

// Project gives each vertex the value of its cluster.
func Project(values, clusters []int32) []int32 {
	projected := make([]int32, len(clusters))
	for v, c := range clusters {
		projected[v] = values[c]
	}
	return projected
}

// Lift gives each of n clusters the value that its vertices share.
func Lift(values, clusters []int32, n int) []int32 {
	lifted := make([]int32, n)
	for v, c := range clusters {
		lifted[c] = values[v]
	}
	return lifted
}
