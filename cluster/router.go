package cluster

import (
	"cmp"
	"math/rand/v2"
	"net"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashloom/hashloom/placement"
)

// probeInterval is how often a sidelined node is dialled, while requests flow.
const probeInterval = 250 * time.Millisecond

// A backend is what a router knows of a node. It lasts while the node keeps its
// name and address.
type backend struct {
	name, scheme, host string
	load               atomic.Int64
	sidelined          atomic.Bool
}

// routes is one table with its backends. It is immutable.
type routes struct {
	table   *placement.Table
	byIndex []*backend
	weights []int64 // by index; 0 if drained
	byName  map[string]*backend
}

// A router picks nodes for a [Transport].
type router struct {
	table    func() *placement.Table
	balancer *placement.Balancer // nil if loads are not bounded
	routes   atomic.Pointer[routes]

	probeDue atomic.Bool

	mu        sync.Mutex
	sidelined map[*backend]string // the address to probe
}

// A slot is one request's load on a backend.
type slot struct {
	backend *backend
	ticket  placement.Ticket
	outside *placement.Balancer // set if the balancer counts the load but did not pick
}

func (s slot) release() {
	s.backend.load.Add(-1)
	s.ticket.Release()
	if s.outside != nil {
		_ = s.outside.AddLoad(s.backend.name, -1) // the node may have left
	}
}

func newRouter(table func() *placement.Table, bounds *placement.BalancerConfig) (*router, error) {
	r := &router{table: table, sidelined: map[*backend]string{}}
	r.routes.Store(new(routes))
	if bounds == nil {
		return r, nil
	}
	// A balancer needs a table, and the first request replaces this one.
	standIn, err := placement.New([]placement.Node{{Name: "none"}}, placement.Config{Algorithm: placement.Rendezvous})
	if err == nil {
		r.balancer, err = placement.NewBalancer(standIn, *bounds)
	}
	return r, err
}

// pick returns a slot on the best node that has not been tried. Sidelined nodes
// come last.
func (r *router) pick(key string, tried []*backend) (slot, bool) {
	current := r.routes.Load()
	if current.table != r.table() {
		current = r.reroute()
	}
	if current.table == nil {
		return slot{}, false
	}
	if r.probeDue.Load() && r.probeDue.Swap(false) {
		go r.probe()
	}

	untried := func(b *backend) bool { return !slices.Contains(tried, b) }
	usable := func(b *backend) bool { return !b.sidelined.Load() && untried(b) }
	if r.balancer != nil && key != "" {
		ticket := r.balancer.Acquire(key)
		if b := current.byName[ticket.Node().Name]; b != nil && usable(b) {
			b.load.Add(1)
			return slot{backend: b, ticket: ticket}, true
		}
		ticket.Release()
	}
	b := current.best(key, usable)
	if b == nil {
		if b = current.best(key, untried); b == nil {
			return slot{}, false
		}
	}
	b.load.Add(1)
	if r.balancer != nil && r.balancer.AddLoad(b.name, 1) == nil {
		return slot{backend: b, outside: r.balancer}, true
	}
	return slot{backend: b}, true
}

func (r *routes) best(key string, allowed func(*backend) bool) *backend {
	if key == "" {
		return r.leastLoaded(allowed)
	}
	if owner := r.byIndex[r.table.Index(key)]; allowed(owner) {
		return owner
	}
	for depth := 4; ; depth *= 4 {
		nodes := r.table.Replicas(nil, key, depth)
		for _, node := range nodes {
			if b := r.byName[node.Name]; allowed(b) {
				return b
			}
		}
		if len(nodes) < depth {
			return nil
		}
	}
}

// leastLoaded compares loads for each unit of weight. Its random start breaks ties.
func (r *routes) leastLoaded(allowed func(*backend) bool) *backend {
	var best *backend
	var bestLoad, bestWeight int64
	start := rand.IntN(len(r.byIndex))
	for i := range r.byIndex {
		at := (start + i) % len(r.byIndex)
		b, weight := r.byIndex[at], r.weights[at]
		if load := b.load.Load(); weight > 0 && (best == nil || load*bestWeight < bestLoad*weight) && allowed(b) {
			if best, bestLoad, bestWeight = b, load, weight; load == 0 {
				break
			}
		}
	}
	return best
}

// reroute switches to the current table.
func (r *router) reroute() *routes {
	r.mu.Lock()
	defer r.mu.Unlock()
	old, table := r.routes.Load(), r.table()
	if table == old.table || table == nil {
		return old
	}
	next := &routes{table: table, byName: make(map[string]*backend, table.Len())}
	for node := range table.Nodes() {
		b := &backend{name: node.Name, host: cmp.Or(node.Addr, node.Name)}
		if scheme, host, found := strings.Cut(b.host, "://"); found {
			b.scheme, b.host = scheme, strings.TrimSuffix(host, "/")
		}
		if known := old.byName[b.name]; known != nil && known.scheme == b.scheme && known.host == b.host {
			b = known
		}
		if node.Drained {
			node.Weight = 0
		}
		next.byName[b.name] = b
		next.byIndex, next.weights = append(next.byIndex, b), append(next.weights, int64(node.Weight))
	}
	r.rebalance(next)
	r.routes.Store(next)
	return next
}

// rebalance gives the balancer the table with the sidelined nodes drained, so that
// their keys stay bounded and their shares go to the rest.
func (r *router) rebalance(current *routes) {
	table := current.table
	for b := range r.sidelined {
		if current.byName[b.name] != b {
			delete(r.sidelined, b)
		} else if r.balancer != nil {
			node, _ := table.Node(b.name)
			node.Drained = true
			if without, err := table.With(node); err == nil { // the last node stays
				table = without
			}
		}
	}
	if r.balancer != nil {
		r.balancer.Update(table)
	}
}

func (r *router) sideline(b *backend, scheme string) {
	if b.sidelined.Swap(true) {
		return
	}
	address := url.URL{Host: b.host}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.sidelined[b] = net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), b.scheme, scheme))
	r.rebalance(r.routes.Load())
	r.scheduleProbe()
}

// scheduleProbe leaves the probing to a later request, so that a transport that
// is no longer used leaves nothing running.
func (r *router) scheduleProbe() {
	time.AfterFunc(probeInterval, func() { r.probeDue.Store(true) })
}

// probe brings back the sidelined nodes that accept a connection.
func (r *router) probe() {
	var dials sync.WaitGroup
	r.mu.Lock()
	for b, address := range r.sidelined {
		dials.Go(func() {
			conn, err := net.DialTimeout("tcp", address, dialTimeout)
			if err != nil {
				return
			}
			_ = conn.Close() // nothing was sent
			r.mu.Lock()
			defer r.mu.Unlock()
			delete(r.sidelined, b)
			b.sidelined.Store(false)
			r.rebalance(r.routes.Load())
		})
	}
	r.mu.Unlock()
	dials.Wait()

	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.sidelined) > 0 {
		r.scheduleProbe()
	}
}
