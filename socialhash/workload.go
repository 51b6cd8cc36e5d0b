package socialhash

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/hashloom/hashloom/internal/view"
	"github.com/hashloom/hashloom/socialhash/internal/graph"
	"github.com/hashloom/hashloom/socialhash/internal/keyset"
)

// Limits on a workload.
const (
	MaxObjects = 500_000_000
	// MaxPins bounds the total size of the queries, or twice the number of edges.
	MaxPins = 1_000_000_000
	// MaxLinkWeight bounds the weight of an edge or query.
	MaxLinkWeight = math.MaxInt32
	// MaxTotalWeight bounds the sum of the objects' weights.
	MaxTotalWeight = 1 << 52
)

// A Workload is objects and which of them are read together: either a graph or an
// access log. A graph stands for one query for each object, which reads it and its neighbours.
type Workload struct {
	keys    *keyset.Set
	weights []int64
	edges   *graph.Graph // nil for a log
	queries graph.Rows
	counts  []int32 // by query
}

// Objects returns their number.
func (w *Workload) Objects() int { return w.keys.Len() }

// Edges returns the number of distinct edges, or 0 for a log.
func (w *Workload) Edges() int {
	if w.edges == nil {
		return 0
	}
	return len(w.edges.Items) / 2
}

// Queries returns their number, whatever their weights.
func (w *Workload) Queries() int {
	if w.edges != nil {
		return w.Objects()
	}
	return w.queries.Len()
}

// An Object is the number of a key in a [Builder].
type Object = int32

// A Builder collects a graph or a log. The zero value is empty. What is wrong with
// the input is reported by [Builder.Build].
type Builder struct {
	keys    *keyset.Set
	weights []int64 // of the first objects

	// Pairs are the ends of edges, or a query and an object.
	pairs       []int32
	pairWeights []int32 // nil while all are 1
	rows        *graph.Rows
	counts      []int32
	isGraph     bool
	err         error
}

// NewNumbered returns a builder that has the objects 0 to n-1, with the keys "1" to n.
func NewNumbered(n int) *Builder {
	if n < 0 || n > MaxObjects {
		return &Builder{err: fmt.Errorf("%d objects are outside the limit of %d", n, MaxObjects)}
	}
	return &Builder{keys: keyset.Numbered(n)}
}

func (b *Builder) failf(format string, args ...any) {
	b.err = cmp.Or(b.err, fmt.Errorf(format, args...))
}

// Object returns the object that has a key, and adds it if it is new.
func (b *Builder) Object(key string) Object {
	if b.keys == nil {
		b.keys = new(keyset.Set)
	}
	return b.keys.Add(key)
}

// ObjectBytes is [Builder.Object] for a key held as bytes.
func (b *Builder) ObjectBytes(key []byte) Object { return b.Object(view.String(key)) }

// Objects returns their number so far.
func (b *Builder) Objects() int {
	if b.keys == nil {
		return 0
	}
	return b.keys.Len()
}

// SetWeight sets what an object adds to its group, which is otherwise 1.
func (b *Builder) SetWeight(o Object, weight int64) {
	if weight < 0 || weight > MaxTotalWeight || o < 0 || int(o) >= b.Objects() {
		b.failf("object %d cannot have the weight %d", o, weight)
		return
	}
	b.padWeights(int(o) + 1)
	b.weights[o] = weight
}

func (b *Builder) padWeights(n int) {
	b.weights = slices.Grow(b.weights, max(0, n-len(b.weights)))
	for len(b.weights) < n {
		b.weights = append(b.weights, 1)
	}
}

func (b *Builder) linkWeight(weight int64) int32 {
	if weight < 0 || weight > MaxLinkWeight {
		b.failf("the weight %d of an edge or query is not from 0 to %d", weight, MaxLinkWeight)
	}
	return int32(weight)
}

// AddEdge joins two objects, both ways. Loops are dropped, and of repeated edges the
// heaviest is kept.
func (b *Builder) AddEdge(from, to Object, weight int64) {
	if weight != 1 && b.pairWeights == nil {
		b.pairWeights = slices.Repeat([]int32{1}, len(b.pairs)/2)
	}
	if b.pairWeights != nil {
		b.pairWeights = append(b.pairWeights, b.linkWeight(weight))
	}
	b.addPair(from, to)
	b.isGraph = true
}

func (b *Builder) addPair(first, second int32) {
	if len(b.pairs) == cap(b.pairs) { // append would grow by a quarter, and copy far more
		b.pairs = slices.Grow(b.pairs, len(b.pairs))
	}
	b.pairs = append(b.pairs, first, second)
}

// SetNeighbors gives all edges at once, and takes over the slices. Object i has
// neighbors[starts[i]:starts[i+1]]. Weights are beside neighbors, or nil for all 1. One
// of the two directions is enough.
func (b *Builder) SetNeighbors(starts []int32, neighbors []Object, weights []int32) {
	if len(starts) != b.Objects()+1 || starts[0] != 0 || !slices.IsSorted(starts) || int(starts[len(starts)-1]) != len(neighbors) ||
		weights != nil && len(weights) != len(neighbors) || len(weights) > 0 && slices.Min(weights) < 0 {
		b.failf("the lists of neighbours do not match the objects, or have a negative weight")
		return
	}
	b.rows, b.pairWeights, b.isGraph = &graph.Rows{Starts: starts, Items: neighbors}, weights, true
}

// A Query is the number of a query in a [Builder].
type Query = int32

// AddQuery adds a query that ran weight times, and read these objects.
func (b *Builder) AddQuery(weight int64, objects ...Object) Query {
	q := Query(len(b.counts))
	b.counts = append(b.counts, b.linkWeight(weight))
	for _, o := range objects {
		b.addPair(q, o)
	}
	return q
}

// AddRead adds an object to a query, for logs that list them apart.
func (b *Builder) AddRead(q Query, o Object) {
	if q < 0 || int(q) >= len(b.counts) {
		b.failf("there is no query %d", q)
	}
	b.addPair(q, o)
}

// Build returns the workload, and leaves the builder empty.
func (b *Builder) Build() (*Workload, error) {
	defer func() { *b = Builder{} }()
	b.padWeights(b.Objects())
	if err := cmp.Or(b.err, b.check()); err != nil {
		return nil, err
	}
	w := &Workload{keys: b.keys, weights: b.weights, counts: b.counts}
	switch {
	case len(b.counts) > 0:
		w.queries = graph.FromPairs(b.pairs, len(b.counts))
		return w, nil
	case b.rows != nil:
		for b.rows.Len() < b.Objects() {
			b.rows.EndRow()
		}
		w.edges = graph.FromRows(*b.rows, b.pairWeights)
	default:
		w.edges = graph.FromEdges(b.Objects(), b.pairs, b.pairWeights)
	}
	w.edges.Weights = w.weights
	return w, nil
}

func (b *Builder) check() error {
	objects, first, step := b.pairs, 0, 1
	if b.rows != nil {
		objects = b.rows.Items
	} else if !b.isGraph {
		first, step = 1, 2
	}
	var total int64
	for _, w := range b.weights {
		total = min(total+w, MaxTotalWeight+1)
	}
	switch {
	case b.Objects() == 0:
		return errors.New("there are no objects")
	case b.isGraph && len(b.counts) > 0, b.rows != nil && len(b.pairs) > 0:
		return errors.New("a workload has only one of edges, lists of neighbours and queries")
	case b.Objects() > MaxObjects || len(objects)/step > MaxPins:
		return fmt.Errorf("the input is above the limit of %d objects or %d pins", MaxObjects, MaxPins)
	case total > MaxTotalWeight:
		return fmt.Errorf("the objects' weights add up to more than the limit of %d", MaxTotalWeight)
	case total == 0:
		return errors.New("the objects' weights are all 0")
	}
	for i, n := first, uint32(b.Objects()); i < len(objects); i += step {
		if uint32(objects[i]) >= n {
			return fmt.Errorf("there is no object %d", objects[i])
		}
	}
	return nil
}
