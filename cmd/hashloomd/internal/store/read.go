package store

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/hashloom/hashloom/cluster/api"
	"github.com/hashloom/hashloom/placement"
)

func noSuchTable(name string) error {
	return api.Errorf(http.StatusNotFound, "there is no table %q", name)
}

// Receipt says where the mirror stands.
func (s *Session) Receipt() api.Receipt {
	return api.Receipt{Store: s.id, Version: uint64(s.revision())}
}

// Tables lists the mirror's tables.
func (s *Session) Tables() api.Listing {
	s.mu.Lock()
	defer s.mu.Unlock()
	listing := api.Listing{Receipt: api.Receipt{Store: s.id, Version: uint64(s.mirror.revision)}, Tables: []api.Summary{}}
	for _, name := range slices.Sorted(maps.Keys(s.mirror.tables)) {
		t := s.mirror.tables[name]
		listing.Tables = append(listing.Tables, api.Summary{Name: name, Algorithm: t.config.value.Config.Algorithm, Nodes: t.nodes})
	}
	return listing
}

// Table reads a table from the mirror.
func (s *Session) Table(name string) (api.Table, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.mirror.tables[name] == nil {
		return api.Table{}, noSuchTable(name)
	}
	return s.mirror.read(name), nil
}

// Members is [Session.Table] with each node's state. Shares are left to the caller.
func (s *Session) Members(name string) (api.Table, []api.Member, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.mirror.tables[name]
	if t == nil {
		return api.Table{}, nil, noSuchTable(name)
	}
	content := s.mirror.read(name)
	members := make([]api.Member, len(content.Nodes))
	for i, n := range content.Nodes {
		e := t.entries[n.Name]
		members[i] = api.Member{
			Name: n.Name, Weight: n.Weight, Zone: n.Zone, Addr: n.Addr, Labels: n.Labels, Drained: n.Drained,
			State: e.state(), TTL: e.holder.value.TTL,
		}
	}
	return content, members, nil
}

// A Position is what a client last saw of a table. Any part may be missing.
type Position struct {
	Store   string
	Version uint64
	Digest  *api.Digest
}

// CatchUp syncs, which reaches the client's version if the store ever had it, and
// reports whether the store was wiped or restored since.
func (s *Session) CatchUp(ctx context.Context, table string, seen Position) (reset bool, err error) {
	if err := s.Sync(ctx); err != nil {
		return false, err
	}
	s.mu.Lock()
	now := s.mirror.read(table).Stamp
	s.mu.Unlock()
	switch {
	case seen.Store != "" && seen.Store != now.Store, seen.Version > now.Version:
		return true, nil
	case seen.Digest == nil || seen.Version == 0 || *seen.Digest == now.Digest:
		return false, nil
	}
	// Clients return together, and mostly from the same version.
	then, err, _ := s.scans.Do(fmt.Sprint(table, "@", seen.Version), func() (any, error) { return s.digestAt(table, int64(seen.Version)) })
	if errors.Is(err, rpctypes.ErrCompacted) {
		return false, nil
	}
	return err == nil && then != *seen.Digest, err
}

func (s *Session) digestAt(table string, revision int64) (api.Digest, error) {
	ctx, cancel := context.WithTimeout(s.ctx, probeTimeout)
	defer cancel()
	resp, err := s.conn.Get(ctx, s.keys.table(table, ""), clientv3.WithPrefix(), clientv3.WithRev(revision))
	if err != nil {
		return 0, err
	}
	past, err := newMirror(s.keys, s.id, revision, resp.Kvs)
	if err != nil {
		return 0, err
	}
	return past.read(table).Digest, nil
}

// A Listener hears of changes to one table.
type Listener struct {
	// Changed has a value while there may be changes that were not taken.
	Changed chan struct{}

	session *Session
	table   string
	expired map[string]bool
}

// Listen starts listening to a table, which has at most one listener.
func (s *Session) Listen(table string) *Listener {
	l := &Listener{Changed: make(chan struct{}, 1), session: s, table: table}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.listeners[table] = l
	return l
}

func (l *Listener) note(event Event) {
	if event.What == Expired {
		if l.expired == nil {
			l.expired = map[string]bool{}
		}
		l.expired[event.Node] = true
	}
	select {
	case l.Changed <- struct{}{}:
	default:
	}
}

// Expiring reports whether a lease ran out since the last [Listener.Take].
func (l *Listener) Expiring() bool {
	l.session.mu.Lock()
	defer l.session.mu.Unlock()
	return l.expired != nil
}

// Take returns the table, and the names that expired since the last call.
func (l *Listener) Take() (table api.Table, expired map[string]bool) {
	l.session.mu.Lock()
	defer l.session.mu.Unlock()
	select {
	case <-l.Changed:
	default:
	}
	expired, l.expired = l.expired, nil
	return l.session.mirror.read(l.table), expired
}

// Close stops listening.
func (l *Listener) Close() {
	l.session.mu.Lock()
	defer l.session.mu.Unlock()
	delete(l.session.listeners, l.table)
}

// Resolve checks a config and fills in its defaults, so that what is stored means
// the same to every release.
func Resolve(config placement.Config) (placement.Config, error) {
	table, err := placement.New([]placement.Node{{Name: "node:1"}}, config)
	if err != nil {
		return config, api.Invalid(err)
	}
	return table.Config(), CheckAlgorithm(table.Config().Algorithm)
}

// CheckAlgorithm refuses one that the service cannot offer.
func CheckAlgorithm(algorithm placement.Algorithm) error {
	if algorithm.DependsOnOrder() {
		return api.Errorf(http.StatusBadRequest, "%s depends on the order of the nodes, and the members of a live table have none", algorithm)
	}
	return nil
}
