// Package feed spreads a table's changes to its watchers as server-sent events.
// Each event is encoded once for them all, and none of them can delay another.
package feed

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/hashloom/hashloom/cluster/api"
	"github.com/hashloom/hashloom/cmd/hashloomd/internal/store"
)

const (
	// coalescing is the least time between two deltas. A change to a quiet table is
	// sent at once.
	coalescing = 90 * time.Millisecond
	// backlog is how many events a watcher may fall behind before it is dropped, to
	// return for a snapshot.
	backlog = 32
)

var heartbeat = encode(api.EventHeartbeat, struct{}{})

func encode[T api.Table | api.Delta | struct{}](event string, message T) []byte {
	data, _ := json.Marshal(message) // none of these types can fail
	return fmt.Appendf(nil, "event: %s\ndata: %s\n\n", event, data)
}

// A Hub has a feed for each table that is being watched. The zero value is ready.
type Hub struct {
	mu       sync.Mutex
	feeds    map[topic]*feed
	watchers int
	dropped  int
}

type topic struct {
	session *store.Session
	table   string
}

type feed struct {
	hub      *Hub
	topic    topic
	listener *store.Listener
	arrived  chan struct{}
	idle     chan struct{} // closed when the last watcher has gone
	last     api.Table

	// Under the hub's lock.
	watchers  map[*Watcher]bool
	newcomers []*Watcher
	users     int
}

// A Watcher is one client's queue.
type Watcher struct {
	// Events starts with a snapshot. It is closed if the watcher falls behind.
	Events chan []byte

	feed   *feed
	reset  bool
	closed bool
}

// Watch subscribes to a table, from no earlier than where the session's mirror is
// now. The caller must stop reading when the session ends, and close the watcher.
func (h *Hub) Watch(session *store.Session, table string, reset bool) (*Watcher, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.watchers >= api.MaxWatchers {
		return nil, api.Errorf(http.StatusServiceUnavailable, "this daemon has its limit of %d watchers", api.MaxWatchers)
	}
	key := topic{session, table}
	f := h.feeds[key]
	if f == nil {
		f = &feed{
			hub: h, topic: key, listener: session.Listen(table),
			arrived: make(chan struct{}, 1), idle: make(chan struct{}), watchers: map[*Watcher]bool{},
		}
		if h.feeds == nil {
			h.feeds = map[topic]*feed{}
		}
		h.feeds[key] = f
		go f.run()
	}
	w := &Watcher{Events: make(chan []byte, backlog), feed: f, reset: reset}
	f.newcomers = append(f.newcomers, w)
	f.users++
	h.watchers++
	select {
	case f.arrived <- struct{}{}:
	default:
	}
	return w, nil
}

// Close ends the subscription.
func (w *Watcher) Close() {
	f, h := w.feed, w.feed.hub
	h.mu.Lock()
	defer h.mu.Unlock()
	w.closed = true
	delete(f.watchers, w)
	h.watchers--
	if f.users--; f.users == 0 {
		delete(h.feeds, f.topic)
		f.listener.Close()
		close(f.idle)
	}
}

// Counts returns the number of watchers, and how many have ever been dropped.
func (h *Hub) Counts() (watchers, dropped int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.watchers, h.dropped
}

func (f *feed) run() {
	beat := time.NewTicker(api.HeartbeatInterval)
	defer beat.Stop()
	var lastDelta time.Time
	var snapshots snapshotCache
	for {
		var changed bool
		select {
		case <-f.idle:
			return
		case <-beat.C:
			if f.topic.session.Confirmed() {
				f.broadcast(heartbeat)
			}
			continue
		case <-f.listener.Changed:
			changed = true
		case <-f.arrived:
			changed = len(f.listener.Changed) > 0
		}
		switch {
		case f.listener.Expiring():
			f.awaitSweep()
		case changed:
			time.Sleep(coalescing - time.Since(lastDelta))
		}
		if f.publish(&snapshots) {
			lastDelta = time.Now()
		}
	}
}

// awaitSweep lets etcd finish revoking, since it takes leases one by one and routers
// must see how many went together. The read waits for a slow disk, as the sleep cannot.
func (f *feed) awaitSweep() {
	_ = f.topic.session.Sync(f.topic.session.Context()) // a session that cannot read ends itself
	time.Sleep(coalescing)
}

// publish brings everyone up to date, and reports whether that took a delta.
func (f *feed) publish(snapshots *snapshotCache) bool {
	f.hub.mu.Lock()
	newcomers, audience := f.newcomers, len(f.watchers)
	f.newcomers = nil
	f.hub.mu.Unlock()

	table, expired := f.listener.Take()
	if f.topic.session.Context().Err() != nil {
		return false
	}
	changed := audience > 0 && (table.Digest != f.last.Digest || table.TTL != f.last.TTL)
	if changed {
		delta := api.Delta{Stamp: table.Stamp, TTL: table.TTL, Edit: f.last.EditTo(table)}
		for _, name := range slices.Sorted(maps.Keys(expired)) {
			if _, listed := f.last.Find(name); listed {
				delta.Expired = append(delta.Expired, name)
			}
		}
		f.broadcast(encode(api.EventDelta, delta))
	}
	f.last = table

	for _, w := range newcomers {
		table.Reset = w.reset
		w.Events <- snapshots.of(table)
	}
	f.hub.mu.Lock()
	defer f.hub.mu.Unlock()
	for _, w := range newcomers {
		if !w.closed {
			f.watchers[w] = true
		}
	}
	return changed
}

func (f *feed) broadcast(event []byte) {
	f.hub.mu.Lock()
	defer f.hub.mu.Unlock()
	for w := range f.watchers {
		select {
		case w.Events <- event:
		default:
			delete(f.watchers, w)
			close(w.Events)
			f.hub.dropped++
		}
	}
}

// A snapshotCache holds the events for one version of a table.
type snapshotCache struct {
	stamp   api.Stamp
	byReset map[bool][]byte
}

func (c *snapshotCache) of(table api.Table) []byte {
	if c.stamp != table.Stamp {
		c.stamp, c.byReset = table.Stamp, map[bool][]byte{}
	}
	if c.byReset[table.Reset] == nil {
		c.byReset[table.Reset] = encode(api.EventSnapshot, table)
	}
	return c.byReset[table.Reset]
}
