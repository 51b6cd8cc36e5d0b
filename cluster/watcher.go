package cluster

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"

	"github.com/hashloom/hashloom/cluster/api"
	"github.com/hashloom/hashloom/placement"
)

// WatchConfig says which tables to follow.
type WatchConfig struct {
	// Tables need not exist yet.
	Tables []string
	// OnChange, if set, is called after each new table is in use, the first one
	// too. Calls come one at a time, and no table changes during one. It must not
	// call [Watcher.Close].
	OnChange func(Change)
}

// A Change is one table taking the place of another.
type Change struct {
	Table string
	api.Stamp
	// From is nil for the first table.
	From, To *placement.Table
	// Joined and Left name the nodes that only To has, and only From.
	Joined, Left []string
	// Reset says that the store was wiped or restored, so the version may have fallen.
	Reset bool
}

// Gained reports whether node owns key now and did not before.
func (c Change) Gained(node, key string) bool {
	return owns(c.To, node, key) && !owns(c.From, node, key)
}

// Lost reports whether node owned key before and does not now.
func (c Change) Lost(node, key string) bool {
	return owns(c.From, node, key) && !owns(c.To, node, key)
}

func owns(table *placement.Table, node, key string) bool {
	return table != nil && table.Locate(key).Name == node
}

// Plan returns all that moved: shares from node to node, and ranges of slots or
// hashes. The first table has no plan.
func (c Change) Plan(ctx context.Context) (*placement.Plan, error) {
	return placement.NewPlan(ctx, c.From, c.To, placement.PlanConfig{})
}

// A Watcher keeps local copies of tables current.
//
// It never adopts a table in which no node takes keys. After a reset of the store,
// or when over half the members expire at once, it keeps its table for one TTL,
// in which live members join again.
type Watcher struct {
	catalog  placement.Catalog
	views    map[string]*View
	onChange func(Change)
	stop     context.CancelFunc
	running  sync.WaitGroup

	mu sync.Mutex // orders changes
}

// Watch follows tables until [Watcher.Close], through whichever daemon answers.
// It returns once each table has a node, so that no lookup can fail, or with an
// error if it is refused or ctx ends first. ctx has no effect after that.
func (c *Client) Watch(ctx context.Context, config WatchConfig) (*Watcher, error) {
	if len(config.Tables) == 0 {
		return nil, errors.New("name a table to watch")
	}
	w := &Watcher{views: map[string]*View{}, onChange: config.OnChange}
	for _, name := range config.Tables {
		if err := api.CheckTableName(name); err != nil {
			return nil, err
		}
		w.views[name] = newView(c, name)
	}

	ctx, refuse := context.WithCancelCause(ctx)
	defer refuse(nil)
	background, stop := context.WithCancel(context.WithoutCancel(ctx))
	w.stop = stop
	for _, view := range w.views {
		w.running.Go(func() { view.follow(background, refuse) })
		w.running.Go(func() { view.adoptUpdates(background, w.publish) })
	}
	for name, view := range w.views {
		select {
		case <-view.ready:
		case <-ctx.Done():
			w.Close()
			if isRefusal(context.Cause(ctx)) {
				return nil, context.Cause(ctx)
			}
			return nil, errors.Join(fmt.Errorf("waiting for a node in table %q: %w", name, context.Cause(ctx)), view.Err())
		}
	}
	return w, nil
}

// publish puts a change into use, of which install is the view's part.
func (w *Watcher) publish(change Change, install func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	tables := maps.Collect(w.catalog.Snapshot().Tables())
	tables[change.Table] = change.To
	_ = w.catalog.Swap(w.catalog.Version()+1, tables) // fails only if a caller has swapped too
	install()
	if w.onChange != nil {
		w.onChange(change)
	}
}

// Catalog returns the watched tables, for reading and saving. Its own version
// counts this watcher's changes, so that it rises through resets too; the versions
// to compare between processes are those of [View.Current].
func (w *Watcher) Catalog() *placement.Catalog { return &w.catalog }

// View returns the named table, or nil if it is not watched.
func (w *Watcher) View(table string) *View { return w.views[table] }

// Close ends the watch. The last tables keep working.
func (w *Watcher) Close() {
	w.stop()
	w.running.Wait()
}
