package socialhash

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"

	"github.com/hashloom/hashloom/socialhash/internal/graph"
	"github.com/hashloom/hashloom/socialhash/internal/multilevel"
	"github.com/hashloom/hashloom/socialhash/internal/search"
)

// An Objective is what a partition keeps low.
type Objective string

// The objectives.
const (
	// Fanout is the mean number of groups that a query touches. It is the default.
	Fanout Objective = "fanout"
	// Cut is the weight of the edges, or of a log's queries, that span groups.
	Cut Objective = "cut"
)

// DefaultImbalance is the imbalance unless [Config] gives another.
const DefaultImbalance = 0.03

// Config says how to partition. Only Groups is needed.
type Config struct {
	Groups    int
	Objective Objective
	// Imbalance is the fraction by which a group may outweigh the mean.
	Imbalance *float64
	Seed      uint64
	// Previous is an assignment to change as little as is worthwhile. Its keys that the
	// workload lacks weigh 1 and keep their groups, unless a group is gone or they alone
	// overfill it.
	Previous *Assignment
	// MaxMoved is the most of Previous's keys that may change group, as a fraction. If it is
	// nil, 2% may, beside those that must.
	MaxMoved *float64
}

// Validate returns what is wrong with the config, whatever the workload.
func (c *Config) Validate() error {
	switch {
	case c.Groups < 1 || c.Groups > MaxGroups:
		return fmt.Errorf("the number of groups is %d, and must be from 1 to %d", c.Groups, MaxGroups)
	case c.Objective != "" && c.Objective != Fanout && c.Objective != Cut:
		return fmt.Errorf("the objective %q is neither %s nor %s", c.Objective, Fanout, Cut)
	case c.Imbalance != nil && !(*c.Imbalance >= 0 && *c.Imbalance <= MaxGroups):
		return fmt.Errorf("the imbalance is %v, and must be a fraction from 0, such as 0.03", *c.Imbalance)
	case c.MaxMoved != nil && !(*c.MaxMoved >= 0 && *c.MaxMoved <= 1):
		return fmt.Errorf("the share that may move is %v, and must be from 0 to 1", *c.MaxMoved)
	}
	return nil
}

// ErrNoFit is wrapped by the errors for weights or loads that cannot be kept within their bounds.
var ErrNoFit = errors.New("nothing fits")

func noFitf(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrNoFit, fmt.Sprintf(format, args...))
}

// Partition puts every object into a group, and related ones into the same.
func Partition(ctx context.Context, w *Workload, config Config) (*Assignment, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	if config.Previous != nil && config.Previous.Len() > 0 {
		return w.adapt(ctx, config)
	}
	bounds, err := w.bounds(config, 0)
	if err != nil {
		return nil, err
	}
	var network graph.Network = w.edges
	var log *graph.Hypergraph
	if w.edges == nil {
		log = w.hypergraph(config.Objective)
		network = log
	}
	var groups []int32
	switch {
	case config.Groups == 1:
		groups = make([]int32, w.Objects())
	case config.Groups >= w.Objects():
		groups = graph.Identity(w.Objects())
	case log != nil:
		groups = config.nets(bounds).Partition(ctx, log)
	case config.Objective == Cut:
		groups = multilevel.Cut(ctx, w.scaledEdges(), bounds, config.Seed)
	default:
		groups = multilevel.Neighborhoods(ctx, w.scaledEdges(), bounds, config.Seed)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if !multilevel.Fit(network, groups, bounds) {
		return nil, unpackable(bounds)
	}
	return w.assignment(groups), nil
}

func unpackable(bounds *search.Bounds) error {
	return noFitf("no way was found to pack the weights into %d groups of at most %d; allow more imbalance, or use fewer groups", bounds.Groups(), bounds.Limit)
}

func (c *Config) nets(bounds *search.Bounds) multilevel.Nets {
	return multilevel.Nets{Bounds: bounds, Cut: c.Objective == Cut, Seed: c.Seed}
}

// bounds returns those for the objects and some extra weight.
func (w *Workload) bounds(config Config, extra int64) (*search.Bounds, error) {
	total, k := graph.Sum(w.weights)+extra, int64(config.Groups)
	slack := portion(total, *cmp.Or(config.Imbalance, new(DefaultImbalance)))
	slack.Div(slack.Add(slack, big.NewInt(total)), big.NewInt(k))
	limit := total
	if slack.IsInt64() {
		limit = min(total, max((total+k-1)/k, slack.Int64()))
	}
	if heaviest := slices.Max(w.weights); heaviest > limit {
		return nil, noFitf("the object %.80q weighs %d, and each of %d groups may hold %d of the total weight of %d; allow more imbalance, or use fewer groups",
			w.keys.Key(int32(slices.Index(w.weights, heaviest))), heaviest, k, limit, total)
	}
	return search.NewBounds(config.Groups, limit), nil
}

// portion returns a fraction of n, rounded down. The fraction is taken as it is written
// in decimals, so that 0.03 of 100 is 3.
func portion(n int64, fraction float64) *big.Int {
	exact, _ := new(big.Rat).SetString(strconv.FormatFloat(fraction, 'f', -1, 64))
	product := new(big.Int).Mul(exact.Num(), big.NewInt(n))
	return product.Div(product, exact.Denom())
}

func (w *Workload) scaledEdges() *graph.Graph {
	scaled := *w.edges
	scaled.EdgeWeights = graph.Scaled(scaled.EdgeWeights)
	return &scaled
}

// hypergraph returns the nets that the objective counts.
func (w *Workload) hypergraph(objective Objective) *graph.Hypergraph {
	switch {
	case w.edges == nil:
		return graph.FromNets(&w.queries, graph.Scaled(w.counts), w.weights, graph.Identity(w.Objects()), w.Objects())
	case objective == Cut:
		return w.scaledEdges().Pairs()
	}
	return w.edges.Neighborhoods()
}
