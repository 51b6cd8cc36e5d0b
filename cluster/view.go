package cluster

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashloom/hashloom/cluster/api"
	"github.com/hashloom/hashloom/placement"
)

// maxSteps is the most changes that are cheaper one by one than by a new build.
const maxSteps = 4

// A View is one table as a [Watcher] has it. It is a [placement.Locator].
type View struct {
	client    *Client
	name      string
	inUse     atomic.Pointer[adopted]
	confirmed atomic.Pointer[time.Time]
	ready     chan struct{} // closed with the first table
	updated   chan struct{}
	link      trouble // with the service
	content   trouble // with the table that it sent

	mu    sync.Mutex
	inbox inbox
}

type adopted struct {
	table  *placement.Table
	source api.Table
}

func newView(c *Client, name string) *View {
	log := c.log.With("table", name)
	return &View{
		client: c, name: name, ready: make(chan struct{}), updated: make(chan struct{}, 1),
		link:    trouble{log: log, began: "cannot watch the table; retrying", resolved: "watching the table"},
		content: trouble{log: log, began: "not adopting the service's table", resolved: "adopted the service's table"},
	}
}

// Locate returns the node that owns key. The node must not be modified.
func (v *View) Locate(key string) *placement.Node { return v.Table().Locate(key) }

// LocateBytes is [View.Locate] for a key held as bytes.
func (v *View) LocateBytes(key []byte) *placement.Node { return v.Table().LocateBytes(key) }

// Table returns the table in use.
func (v *View) Table() *placement.Table { return v.inUse.Load().table }

// Current returns the table in use with its stamp.
func (v *View) Current() (*placement.Table, api.Stamp) {
	current := v.inUse.Load()
	return current.table, current.source.Stamp
}

// Age returns how long ago a daemon last confirmed the table in use. It is about
// a second at most while all is well.
func (v *View) Age() time.Duration { return time.Since(*v.confirmed.Load()) }

// Err returns why the table in use may be out of date, or nil.
func (v *View) Err() error {
	if err := v.link.get(); err != nil {
		return err
	}
	return v.content.get()
}

// adoptUpdates runs apart from the stream, so that a slow build or callback skips
// versions and does not fall behind.
func (v *View) adoptUpdates(ctx context.Context, publish func(Change, func())) {
	var release <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-v.updated:
		case <-release:
		}
		old := v.inUse.Load()
		v.mu.Lock()
		offer := v.inbox.offer(time.Now())
		v.mu.Unlock()

		var err error
		if offer.wait > 0 {
			release, err = time.After(offer.wait), offer.reason
		} else {
			err = v.adopt(old, offer, publish)
		}
		if old != nil && old.source.Digest == offer.table.Digest {
			v.confirmed.Store(&offer.heard)
		}
		v.content.set(err)
	}
}

func (v *View) adopt(old *adopted, offer offer, publish func(Change, func())) error {
	next := &adopted{source: offer.table}
	install := func() {
		v.confirmed.Store(&offer.heard)
		v.inUse.Store(next)
		v.mu.Lock()
		v.inbox.adopted(offer)
		v.mu.Unlock()
	}
	if old != nil && old.source.Digest == next.source.Digest && !offer.reset {
		next.table = old.table
		install()
		return nil
	}

	change := Change{Table: v.name, Stamp: next.source.Stamp, Reset: offer.reset}
	var before api.Table
	if old != nil {
		before, change.From = old.source, old.table
	}
	edit := before.EditTo(next.source)
	if next.table = stepped(change.From, edit); next.table == nil {
		var err error
		if next.table, err = next.source.Build(); err != nil {
			return fmt.Errorf("version %d: %w", next.source.Version, err)
		}
	}
	change.To, change.Left = next.table, edit.Remove
	for _, node := range edit.Set {
		if _, known := before.Find(node.Name); !known {
			change.Joined = append(change.Joined, node.Name)
		}
	}
	publish(change, install)
	if old == nil {
		close(v.ready)
	}
	return nil
}

// stepped applies a small edit to a table. It returns nil if the result must be
// built anew, as when a step on the way has no nodes.
func stepped(table *placement.Table, edit api.Edit) *placement.Table {
	if table == nil || edit.Config != nil || len(edit.Set)+len(edit.Remove) > maxSteps {
		return nil
	}
	var err error
	for _, node := range edit.Set {
		if table, err = table.With(node); err != nil {
			return nil
		}
	}
	for _, name := range edit.Remove {
		if table, err = table.Without(name); err != nil {
			return nil
		}
	}
	return table
}
