package cluster

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/hashloom/hashloom/cluster/api"
)

// sweepInterval is how often etcd looks for leases that have run out.
const sweepInterval = 500 * time.Millisecond

var (
	errReset      = errors.New("the store was wiped or restored; waiting one TTL for its members")
	errMassExpiry = errors.New("over half the members expired at once; waiting one TTL for them")
	errMidSweep   = errors.New("members went while the watch was down; waiting a moment in case more follow")
)

// An inbox holds the service's latest table, and decides when a router may adopt
// it. It reads no clock and does no I/O.
type inbox struct {
	latest api.Table
	heard  time.Time

	inUse   api.Digest
	ttl     time.Duration // of the table in use; 0 if there is none
	expired map[string]time.Time

	holdUntil  time.Time
	holdReason error
	// A reset is pending while these differ.
	resetsSeen, resetsAdopted int
}

// An offer is the latest table, and how long a router must wait for it.
type offer struct {
	table  api.Table
	heard  time.Time
	wait   time.Duration
	reason error
	reset  bool
	resets int
}

// receive takes one event of a watch. Events that it does not know are skipped.
func (b *inbox) receive(now time.Time, event string, data []byte) error {
	var err error
	switch event {
	case api.EventSnapshot:
		err = b.receiveSnapshot(now, data)
	case api.EventDelta:
		err = b.receiveDelta(now, data)
	}
	if err == nil {
		b.heard = now
	}
	return err
}

func (b *inbox) receiveSnapshot(now time.Time, data []byte) error {
	var table api.Table
	if err := json.Unmarshal(data, &table); err != nil {
		return err
	}
	table, err := table.Verified()
	if err != nil {
		return err
	}
	if table.Reset || b.latest.Store != "" && table.Store != b.latest.Store {
		if b.latest, b.expired = table, nil; b.ttl > 0 {
			b.holdUntil, b.holdReason = now.Add(b.ttl), errReset
			b.resetsSeen++
		}
		return nil
	}
	// A snapshot does not say why nodes have gone, so assume the worst: their leases
	// ran out, and it was taken before etcd had revoked the rest.
	gone := b.latest.EditTo(table).Remove
	if err := b.advance(now, table, gone); err != nil {
		return err
	}
	if len(gone) > 0 && !now.Before(b.holdUntil) {
		b.holdUntil, b.holdReason = now.Add(sweepInterval), errMidSweep
	}
	return nil
}

func (b *inbox) receiveDelta(now time.Time, data []byte) error {
	var delta api.Delta
	if err := json.Unmarshal(data, &delta); err != nil {
		return err
	}
	table, err := b.latest.Follow(delta)
	if err != nil {
		return err
	}
	return b.advance(now, table, delta.Expired)
}

func (b *inbox) advance(now time.Time, table api.Table, expired []string) error {
	if table.Version < b.latest.Version {
		return fmt.Errorf("the daemon sent version %d after %d", table.Version, b.latest.Version)
	}
	// Members that are cut off in one instant expire over one renewal interval.
	maps.DeleteFunc(b.expired, func(name string, at time.Time) bool {
		_, back := b.latest.Find(name)
		return back || now.Sub(at) > b.ttl/3+sweepInterval
	})
	members := len(b.latest.Nodes) + len(b.expired)
	for _, name := range expired {
		if b.expired == nil {
			b.expired = map[string]time.Time{}
		}
		b.expired[name] = now
	}
	if 2*len(b.expired) > members {
		if b.expired = nil; !now.Before(b.holdUntil) || errors.Is(b.holdReason, errMidSweep) {
			b.holdUntil, b.holdReason = now.Add(b.ttl), errMassExpiry
		}
	}
	b.latest = table
	return nil
}

func (b *inbox) offer(now time.Time) offer {
	reset := b.resetsSeen != b.resetsAdopted
	if b.latest.Digest == b.inUse && !reset { // all are back
		b.holdUntil = time.Time{}
	}
	return offer{b.latest, b.heard, b.holdUntil.Sub(now), b.holdReason, reset, b.resetsSeen}
}

func (b *inbox) adopted(o offer) {
	b.inUse, b.resetsAdopted = o.table.Digest, o.resets
	b.ttl = seconds(cmp.Or(o.table.TTL, api.DefaultTTL))
}
