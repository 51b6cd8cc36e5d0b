package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashloom/hashloom/cluster/api"
	"github.com/hashloom/hashloom/placement"
)

// expiryLag is how long after its TTL a lease may still be there.
const expiryLag = time.Second

// JoinConfig says how a process takes part in a table.
type JoinConfig struct {
	// Table is created with defaults if it does not exist.
	Table string
	Node  placement.Node
	// TTL is how long the node stays after its last sign of life. It is rounded up
	// to seconds; the default is 5.
	TTL time.Duration
	// Grace keeps the node listed for this much longer after it closes or expires.
	// A process that takes the name meanwhile moves no keys, which go unserved
	// until then.
	Grace time.Duration
	// Health, if set, must pass before the join and before each renewal. It must
	// return when its context ends, after a third of the TTL.
	Health func(context.Context) error
}

// A Member holds a name in a table. It renews its lease three times in a TTL
// while it is healthy, and joins again if the lease was lost.
type Member struct {
	client  *Client
	table   string
	health  func(context.Context) error
	ttl     atomic.Int64 // as granted
	trouble trouble
	stop    context.CancelFunc
	stopped chan struct{}

	mu     sync.Mutex // held across calls, so that claims and the leave keep their order
	claim  api.Claim
	joined bool
	closed bool
}

// Join adds a node to a table and keeps it there until [Member.Close]. It tries
// until it succeeds, is refused or ctx ends; ctx has no effect after that.
//
// If the name is taken, Join waits out one lease, since the holder may be a
// process that died, and then fails with status 409.
func (c *Client) Join(ctx context.Context, config JoinConfig) (*Member, error) {
	if config.TTL < 0 || config.Grace < 0 {
		return nil, errors.New("the TTL and the grace period cannot be negative")
	}
	// JSON would mend a name that is not UTF-8 into another name.
	if err := api.CheckNode(config.Node); err != nil {
		return nil, err
	}
	config.Node.Labels = maps.Clone(config.Node.Labels)
	m := &Member{
		client: c, table: config.Table, health: config.Health, stopped: make(chan struct{}),
		claim: api.Claim{Node: config.Node, TTL: wholeSeconds(config.TTL), Grace: wholeSeconds(config.Grace), Lease: rand.Text()},
		trouble: trouble{
			log:   c.log.With("table", config.Table, "node", config.Node.Name),
			began: "no current lease; retrying", resolved: "the lease is current",
		},
	}
	m.ttl.Store(int64(seconds(cmp.Or(m.claim.TTL, api.DefaultTTL))))
	if err := m.firstJoin(ctx); err != nil {
		return nil, err
	}
	ctx, m.stop = context.WithCancel(context.WithoutCancel(ctx))
	go m.keepAlive(ctx)
	return m, nil
}

func wholeSeconds(d time.Duration) int {
	return int((min(d, seconds(api.MaxTTL+1)) + time.Second - 1) / time.Second)
}

func (m *Member) firstJoin(ctx context.Context) error {
	var takenSince time.Time
	for {
		err := m.checkHealth(ctx)
		if err == nil {
			if err = m.refresh(ctx); err == nil {
				m.trouble.set(nil)
				return nil
			}
			if refusal, _ := errors.AsType[*api.Error](err); isRefusal(err) {
				takenSince = cmp.Or(takenSince, time.Now())
				if refusal.HolderTTL == 0 || time.Since(takenSince) > seconds(refusal.HolderTTL)+expiryLag {
					return err
				}
			}
		}
		if ctx.Err() == nil {
			m.trouble.set(err)
		}
		if !sleep(ctx, retryDelay()) {
			return errors.Join(m.trouble.get(), context.Cause(ctx))
		}
	}
}

func (m *Member) keepAlive(ctx context.Context) {
	defer close(m.stopped)
	for wait := m.TTL() / 3; sleep(ctx, wait); {
		start := time.Now()
		err := m.checkHealth(ctx)
		if err == nil {
			err = m.refresh(ctx)
		}
		if ctx.Err() != nil {
			return
		}
		m.trouble.set(err)
		if wait = m.TTL()/3 - time.Since(start); err != nil {
			wait = retryDelay()
		}
	}
}

func (m *Member) checkHealth(ctx context.Context) error {
	if m.health == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, m.TTL()/3)
	defer cancel()
	if err := m.health(ctx); err != nil {
		return fmt.Errorf("the health check failed: %w", err)
	}
	return nil
}

// refresh renews the lease, or claims the name if there is none.
func (m *Member) refresh(ctx context.Context) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.joined {
		// A daemon that hangs must leave time for the next one.
		grant, err := call[api.Grant](ctx, m.client, request{
			method: http.MethodPost, table: m.table, node: &m.claim.Node.Name, suffix: "/renew",
			body: api.Renewal{Lease: m.claim.Lease}, timeout: min(attemptTimeout, m.TTL()/4),
		})
		if err == nil {
			m.claim.Settings = grant.Settings
		}
		if statusOf(err) != http.StatusNotFound {
			return err
		}
		m.joined = false
		m.trouble.set(err)
	}
	return m.join(ctx, m.claim)
}

func (m *Member) join(ctx context.Context, claim api.Claim) error {
	grant, err := call[api.Grant](ctx, m.client, request{method: http.MethodPost, table: m.table, suffix: "/members", body: claim})
	if err != nil {
		return err
	}
	claim.Settings = grant.Settings
	m.claim, m.joined = claim, true
	m.ttl.Store(int64(seconds(max(grant.TTL, 1))))
	return nil
}

// TTL returns the lease that was granted, which may be longer than the one asked for.
func (m *Member) TTL() time.Duration { return time.Duration(m.ttl.Load()) }

// Err returns why the last renewal failed, or nil if it did not.
func (m *Member) Err() error { return m.trouble.get() }

// Update changes the member's node, as to drain it before it stops. The name must
// stay the same.
func (m *Member) Update(ctx context.Context, node placement.Node) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	claim := m.claim
	switch {
	case m.closed:
		return errors.New("the member is closed")
	case node.Name != claim.Node.Name:
		return fmt.Errorf("the member %q cannot take the name %q", claim.Node.Name, node.Name)
	}
	if err := api.CheckNode(node); err != nil {
		return err
	}
	claim.Node, claim.Node.Labels = node, maps.Clone(node.Labels)
	return m.join(ctx, claim)
}

// Close leaves the table at once, or starts the grace period. If no daemon can be
// reached it returns an error, and the lease runs out by itself.
func (m *Member) Close() error {
	m.stop()
	<-m.stopped
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return nil
	}
	m.closed = true
	_, err := call[api.Receipt](context.Background(), m.client, request{
		method: http.MethodDelete, table: m.table, node: &m.claim.Node.Name, suffix: "?lease=" + m.claim.Lease,
	})
	if statusOf(err) == http.StatusNotFound {
		return nil
	}
	return err
}
