package placement

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/hashloom/hashloom/internal/mixhash"
	"github.com/hashloom/hashloom/internal/view"
	"github.com/hashloom/hashloom/placement/internal/engine"
)

// Limits of a [Balancer].
const (
	MaxFactor      = 1000
	MaxOutsideLoad = 1 << 32 // on one node
)

const (
	// factorUnit makes the factor a whole number, so that 1.1 times 10 is 11.
	factorUnit = 1_000_000
	// overflowProbes is how many hashed choices a key has before it takes the
	// nodes in turn.
	overflowProbes = 16
)

// BalancerConfig sets how uneven a [Balancer] lets loads become.
type BalancerConfig struct {
	// Factor caps a node's load at this multiple of its fair share, rounded up.
	// It is at least 1 and counts to six decimals; 0 means 1.25. A lower factor
	// sends more requests away from their owners.
	Factor float64
	// Floor is a load that every node may reach whatever its share. Without one,
	// caps are tiny when load is light, and keys leave their owners though no
	// node is busy: with 10 requests on 20 nodes, 46% do. Set it to what a node
	// handles with ease.
	Floor int64
}

// A Balancer is consistent hashing with bounded loads (Mirrokni, Thorup and
// Zadimoghaddam, 2018): a request goes to its key's owner unless that node is
// full, and then to the same few other nodes each time.
//
// When a node admits a request, its load is at most ceil(Factor * its share of
// the weight * the total), or the Floor if that is higher. The total includes
// that request, and leaves out nodes that were removed or drained. Admitted
// requests are never evicted. A Balancer counts only what passes through it.
type Balancer struct {
	factor uint64 // in factorUnits
	floor  int64
	table  atomic.Pointer[Table] // written under mu

	// One short lock costs fewer atomic operations than counters that could keep
	// the bound, and every request touches the total anyway.
	mu          sync.Mutex
	accounts    []account // by node
	total       int64
	totalWeight uint64 // in factorUnits
	stubs       []stub
	freeStub    int // heads a list through stub.node; len(stubs) ends it
}

type account struct {
	load, outside int64  // load includes outside
	quota         uint64 // weight * factor; 0 if drained
}

// A stub is the balancer's half of a ticket. Its serial changes on release, which
// voids every copy of the ticket.
type stub struct {
	serial uint64
	node   int // removedNode once the node is gone
	inUse  bool
}

// A Ticket is one unit of load on a node. The zero Ticket has no node and
// releases nothing.
type Ticket struct {
	balancer *Balancer
	node     *Node
	stub     int
	serial   uint64
}

// NewBalancer returns a balancer with no load.
func NewBalancer(table *Table, config BalancerConfig) (*Balancer, error) {
	factor := cmp.Or(config.Factor, 1.25)
	switch {
	case table == nil:
		return nil, errors.New("a balancer needs a table")
	case !(factor >= 1 && factor <= MaxFactor):
		return nil, fmt.Errorf("the load factor must be from 1 to %d, not %v", MaxFactor, factor)
	case config.Floor < 0:
		return nil, fmt.Errorf("the floor cannot be negative: %d", config.Floor)
	}
	// Round down, but not for the error in a decimal fraction.
	b := &Balancer{factor: uint64(factor*factorUnit + 1e-3), floor: config.Floor}
	b.Update(table)
	return b, nil
}

// Acquire picks a node for key and counts one unit of load on it until the
// ticket is released. It allocates only when more tickets are out than ever
// before.
func (b *Balancer) Acquire(key string) Ticket {
	table := b.table.Load()
	node := table.Index(key)

	b.mu.Lock()
	if current := b.table.Load(); current != table {
		table, node = current, current.Index(key)
	}
	b.total++
	if !b.hasRoom(node) {
		node = b.overflow(table, key)
	}
	b.accounts[node].load++

	at := b.freeStub
	if at == len(b.stubs) {
		b.stubs = append(b.stubs, stub{node: at + 1})
	}
	s := &b.stubs[at]
	b.freeStub, s.node, s.inUse = s.node, node, true
	ticket := Ticket{b, &table.nodes[node], at, s.serial}
	b.mu.Unlock()
	return ticket
}

// AcquireBytes is [Balancer.Acquire] for a key held as bytes.
func (b *Balancer) AcquireBytes(key []byte) Ticket { return b.Acquire(view.String(key)) }

// hasRoom tests load+1 <= ceil(factor * total * weight / totalWeight).
func (b *Balancer) hasRoom(node int) bool {
	a := &b.accounts[node]
	return engine.ProductLess(uint64(a.load), b.totalWeight, uint64(b.total), a.quota) || a.load < b.floor && a.quota > 0
}

// overflow returns the first node with room in the key's own fixed order. There
// is one: the loads add up to less than the total, and the caps to no less.
func (b *Balancer) overflow(table *Table, key string) int {
	hash := xxh3.HashString(key)
	for range overflowProbes {
		hash = mixhash.SplitMix(hash)
		if node := int(table.engine.Owner(hash & table.hash.Max())); b.hasRoom(node) {
			return node
		}
	}
	for at := int(hash % uint64(len(table.byName))); ; at++ {
		if at == len(table.byName) {
			at = 0
		}
		if node := int(table.byName[at]); b.hasRoom(node) {
			return node
		}
	}
}

// Node returns the node that the ticket is for. It must not be modified.
func (t Ticket) Node() *Node { return t.node }

// Release takes the ticket's load off its node. It does nothing if the ticket or
// a copy of it was released before, or if the node has been removed since.
func (t Ticket) Release() {
	b := t.balancer
	if b == nil {
		return
	}
	b.mu.Lock()
	if s := &b.stubs[t.stub]; s.serial == t.serial {
		if s.node != removedNode {
			b.shift(s.node, -1)
		}
		*s = stub{serial: s.serial + 1, node: b.freeStub}
		b.freeStub = t.stub
	}
	b.mu.Unlock()
}

func (b *Balancer) shift(node int, delta int64) {
	a := &b.accounts[node]
	if a.load += delta; a.quota > 0 {
		b.total += delta
	}
}

// Update switches to another table. Nodes that are in both, by name, keep their
// loads; so does a drained node, which shows when it has finished its work.
func (b *Balancer) Update(table *Table) {
	accounts := make([]account, table.Len())
	for i := range accounts {
		accounts[i].quota = uint64(table.nodes[i].activeWeight()) * b.factor
	}

	b.mu.Lock()
	defer b.mu.Unlock()
	old, oldAccounts := b.table.Swap(table), b.accounts
	b.accounts, b.total, b.totalWeight = accounts, 0, uint64(table.totalWeight)*factorUnit
	if old == nil {
		return
	}
	twins := old.twinsIn(table)
	for id, twin := range twins {
		if twin != removedNode {
			accounts[twin].outside = oldAccounts[id].outside
			b.shift(twin, oldAccounts[id].load)
		}
	}
	for i := range b.stubs {
		if s := &b.stubs[i]; s.inUse && s.node != removedNode {
			s.node = twins[s.node]
		}
	}
}

// Table returns the table in use.
func (b *Balancer) Table() *Table { return b.table.Load() }

// AddLoad counts load that reached the named node some other way, or takes it
// back if delta is negative. It is an error to take back more than was added.
func (b *Balancer) AddLoad(name string, delta int64) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	node, found := b.Table().indexOf(name)
	if !found {
		return unknownNode(name)
	}
	a := &b.accounts[node]
	if delta < -a.outside || delta > MaxOutsideLoad-a.outside {
		return fmt.Errorf("node %q has an outside load of %d, and adding %d would leave the range 0 to %d",
			name, a.outside, delta, int64(MaxOutsideLoad))
	}
	a.outside += delta
	b.shift(node, delta)
	return nil
}

// A Load is the state of one node in a [Balancer].
type Load struct {
	Node *Node // the table's own; do not modify it
	// Load is the node's tickets plus its outside load.
	Load int64
	// Cap is the most that the next Acquire may bring Load to. Load can be above
	// it, since caps fall as other tickets are released.
	Cap int64
}

// Load returns the state of the named node.
func (b *Balancer) Load(name string) (Load, bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	node, found := b.Table().indexOf(name)
	if !found {
		return Load{}, false
	}
	return b.load(node), true
}

// Loads returns the state of all nodes at one instant, in list order.
func (b *Balancer) Loads() []Load {
	b.mu.Lock()
	defer b.mu.Unlock()
	loads := make([]Load, len(b.accounts))
	for node := range loads {
		loads[node] = b.load(node)
	}
	return loads
}

func (b *Balancer) load(node int) Load {
	a := &b.accounts[node]
	load := Load{Node: &b.Table().nodes[node], Load: a.load}
	if a.quota > 0 {
		hi, lo := bits.Mul64(uint64(b.total+1), a.quota)
		limit, remainder := bits.Div64(hi, lo, b.totalWeight)
		load.Cap = max(b.floor, int64(limit+min(remainder, 1)))
	}
	return load
}
