package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net/http"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/hashloom/hashloom/cluster/api"
	"github.com/hashloom/hashloom/placement"
)

// Join gives a name to a lease. The holder's key lasts for the TTL, and the node's
// for the grace period more. Leases that are no longer needed run out by themselves.
func (s *Session) Join(ctx context.Context, table string, claim api.Claim) (api.Grant, error) {
	if err := checkClaim(claim); err != nil {
		return api.Grant{}, err
	}
	name := claim.Node.Name
	mine := holder{Lease: cmp.Or(claim.Lease, rand.Text()), Grace: claim.Grace}
	var holderLease, nodeLease clientv3.LeaseID
	receipt, err := s.commit(ctx, table, name, func(g glance, w *write) (err error) {
		if g.holder.exists() && g.holder.value.Lease != mine.Lease {
			return taken(table, name, g)
		}
		if !g.override.exists() && claim.Override != (api.Override{}) {
			key := s.keys.node(table, kindOverride, name)
			w.provided(g.override.unchanged(key))
			w.do(put(key, claim.Override, clientv3.NoLease))
			g.override.value = claim.Override
		}
		g.node.value = claim.Node
		if err := s.admit(table, g, w, g.effective(), claim.Config); err != nil {
			return err
		}
		if nodeLease == clientv3.NoLease {
			holderLease, mine.TTL, err = s.conn.Grant(ctx, cmp.Or(claim.TTL, api.DefaultTTL))
			if nodeLease = holderLease; err == nil && claim.Grace > 0 {
				nodeLease, _, err = s.conn.Grant(ctx, mine.TTL+claim.Grace)
			}
		}
		key := s.keys.node(table, kindHolder, name)
		w.provided(g.holder.unchanged(key))
		w.do(put(key, mine, holderLease), put(s.keys.node(table, kindNode, name), claim.Node, nodeLease))
		return err
	})
	return s.glance(table, name).grant(receipt, mine), err
}

func (g glance) grant(receipt api.Receipt, h holder) api.Grant {
	return api.Grant{Receipt: receipt, Lease: h.Lease, TTL: h.TTL, Settings: api.Settings{Config: g.config.value.Config, Override: g.override.value}}
}

func checkClaim(claim api.Claim) error {
	switch {
	case claim.TTL < 0 || claim.TTL > api.MaxTTL:
		return api.Errorf(http.StatusBadRequest, "the ttl must be from 1 to %d seconds, not %d", api.MaxTTL, claim.TTL)
	case claim.Grace < 0 || claim.Grace > api.MaxTTL:
		return api.Errorf(http.StatusBadRequest, "the grace period must be from 0 to %d seconds, not %d", api.MaxTTL, claim.Grace)
	case len(claim.Lease) > api.MaxLeaseBytes:
		return api.Errorf(http.StatusBadRequest, "the lease has %d bytes; the limit is %d", len(claim.Lease), api.MaxLeaseBytes)
	}
	return cmp.Or(api.CheckNode(claim.Node), checkOverride(claim.Override))
}

func checkOverride(override api.Override) error {
	if w := override.Weight; w != nil && (*w < 0 || *w > placement.MaxWeight) {
		return api.Errorf(http.StatusBadRequest, "the weight must be from 0 to %d, not %d", placement.MaxWeight, *w)
	}
	return nil
}

func taken(table, name string, g glance) error {
	by := "another process holds it"
	if g.state() == api.Pinned {
		by = "it is pinned"
	}
	return &api.Error{
		Status: http.StatusConflict, HolderTTL: g.holder.value.TTL,
		Message: fmt.Sprintf("the name %.80q is taken in table %q: %s", name, table, by),
	}
}

func (g glance) heldBy(lease string) bool { return lease != "" && g.holder.value.Lease == lease }

func leaseLost(table, name string) error {
	return api.Errorf(http.StatusNotFound, "the lease on %.80q in table %q has ended, or was never granted", name, table)
}

func (g glance) checkListed(table, name string) error {
	switch {
	case !g.config.exists():
		return noSuchTable(table)
	case !g.node.exists():
		return api.Errorf(http.StatusNotFound, "table %q has no node %.80q", table, name)
	}
	return nil
}

// Renew restarts a member's TTL. It writes nothing.
func (s *Session) Renew(ctx context.Context, table, name, lease string) (api.Grant, error) {
	// A mirror that is behind may lack the member, or have its previous lease.
	for synced := false; ; synced = true {
		g := s.glance(table, name)
		alive, err := g.heldBy(lease), error(nil)
		if alive {
			alive, err = s.conn.Renew(ctx, g.holder.lease)
		}
		if alive && g.node.lease != g.holder.lease {
			alive, err = s.conn.Renew(ctx, g.node.lease)
		}
		switch {
		case alive || err != nil:
			return g.grant(s.Receipt(), g.holder.value), err
		case synced:
			return api.Grant{}, leaseLost(table, name)
		}
		if err := s.Sync(ctx); err != nil {
			return api.Grant{}, err
		}
	}
}

// Leave gives up a name. A node with a grace period stays listed for that long.
func (s *Session) Leave(ctx context.Context, table, name, lease string) (api.Receipt, error) {
	return s.commit(ctx, table, name, func(g glance, w *write) error {
		if !g.heldBy(lease) {
			return leaseLost(table, name)
		}
		key := s.keys.node(table, kindHolder, name)
		w.provided(g.holder.unchanged(key))
		if g.holder.value.Grace == 0 {
			s.remove(table, name, w)
			return nil
		}
		grace, _, err := s.conn.Grant(ctx, g.holder.value.Grace)
		w.do(clientv3.OpDelete(key), put(s.keys.node(table, kindNode, name), g.node.value, grace))
		return err
	})
}

// Remove takes a node out at once, whoever holds it, and forgets its override.
func (s *Session) Remove(ctx context.Context, table, name string) (api.Receipt, error) {
	return s.commit(ctx, table, name, func(g glance, w *write) error {
		w.provided(g.config.unchanged(s.keys.table(table, kindConfig)))
		s.remove(table, name, w)
		if g.override.exists() {
			return nil
		}
		return g.checkListed(table, name)
	})
}

func (s *Session) remove(table, name string, w *write) {
	w.do(clientv3.OpPut(s.keys.table(table, kindLeft), ""))
	for _, kind := range []string{kindNode, kindHolder, kindOverride} {
		w.do(clientv3.OpDelete(s.keys.node(table, kind, name)))
	}
}

// Pin lists a node with no lease, exactly as given.
func (s *Session) Pin(ctx context.Context, table string, node placement.Node) (api.Receipt, error) {
	if err := api.CheckNode(node); err != nil {
		return api.Receipt{}, err
	}
	return s.commit(ctx, table, node.Name, func(g glance, w *write) error {
		if g.state() == api.Leased {
			return taken(table, node.Name, g)
		}
		key := s.keys.node(table, kindHolder, node.Name)
		w.provided(g.holder.unchanged(key))
		w.do(clientv3.OpDelete(s.keys.node(table, kindOverride, node.Name)), put(key, holder{}, clientv3.NoLease),
			put(s.keys.node(table, kindNode, node.Name), node, clientv3.NoLease))
		return s.admit(table, g, w, node, placement.Config{})
	})
}

// Override changes a listed node's weight or drains it. The setting has no lease,
// so it is still there when a node that expired comes back.
func (s *Session) Override(ctx context.Context, table, name string, change api.Override) (api.Receipt, error) {
	if change == (api.Override{}) {
		return api.Receipt{}, api.Errorf(http.StatusBadRequest, `give "weight", "drained" or both`)
	}
	if err := checkOverride(change); err != nil {
		return api.Receipt{}, err
	}
	return s.commit(ctx, table, name, func(g glance, w *write) error {
		if err := g.checkListed(table, name); err != nil {
			return err
		}
		old := g.override.value
		if change.Drained != nil && !*change.Drained && old.Weight != nil && *old.Weight == 0 {
			old.Weight = nil // that was a drain too
		}
		g.override.value = api.Override{Weight: cmp.Or(change.Weight, old.Weight), Drained: cmp.Or(change.Drained, old.Drained)}
		key := s.keys.node(table, kindOverride, name)
		w.provided(g.override.unchanged(key), g.node.unchanged(s.keys.node(table, kindNode, name)))
		w.do(put(key, g.override.value, clientv3.NoLease))
		return s.checkBuilds(table, g.config.value.Config, g.effective())
	})
}
