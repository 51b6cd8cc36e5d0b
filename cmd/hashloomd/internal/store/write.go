package store

import (
	"context"
	"errors"
	"net/http"
	"runtime"
	"sync"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/hashloom/hashloom/cluster/api"
	"github.com/hashloom/hashloom/placement"
)

// A glance is what a write needs to know of the mirror, for one name in one table.
type glance struct {
	entry
	config        record[tableConfig]
	nodes, tables int
}

func (s *Session) glance(table, name string) glance {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.mirror.table(table)
	return glance{t.entries[name], t.config, t.nodes, len(s.mirror.tables)}
}

// A write is a transaction. Its conditions say that the mirror was right.
type write struct {
	conditions []clientv3.Cmp
	ops        []clientv3.Op
}

func (w *write) do(ops ...clientv3.Op) { w.ops = append(w.ops, ops...) }

func (w *write) provided(conditions ...clientv3.Cmp) {
	w.conditions = append(w.conditions, conditions...)
}

// commit plans a write from the mirror and runs it, again and again while the
// mirror turns out to have been behind. A refusal counts only after a sync. When
// commit returns, the mirror has the write.
func (s *Session) commit(ctx context.Context, table, name string, plan func(glance, *write) error) (api.Receipt, error) {
	for synced := false; ; synced = true {
		var w write
		if err := plan(s.glance(table, name), &w); err == nil {
			resp, err := s.conn.Txn(ctx).If(w.conditions...).Then(w.ops...).Commit()
			if err != nil {
				return api.Receipt{}, err
			}
			if resp.Succeeded {
				return api.Receipt{Store: s.id, Version: uint64(resp.Header.Revision)}, s.reach(ctx, resp.Header.Revision)
			}
		} else if synced {
			return api.Receipt{}, err
		}
		if err := s.Sync(ctx); err != nil {
			return api.Receipt{}, err
		}
	}
}

// Configure creates a table or changes its config.
func (s *Session) Configure(ctx context.Context, table string, config placement.Config) (api.Receipt, error) {
	config, err := Resolve(config)
	if err != nil {
		return api.Receipt{}, err
	}
	return s.commit(ctx, table, "", func(g glance, w *write) error {
		w.do(put(s.keys.table(table, kindConfig), tableConfig{Config: config}, clientv3.NoLease))
		if err := g.checkRoomForTable(); err != nil {
			return err
		}
		return s.checkBuilds(table, config)
	})
}

// Delete removes a table that has no nodes.
func (s *Session) Delete(ctx context.Context, table string) (api.Receipt, error) {
	return s.commit(ctx, table, "", func(g glance, w *write) error {
		switch {
		case !g.config.exists():
			return noSuchTable(table)
		case g.nodes > 0:
			return api.Errorf(http.StatusConflict, "table %q still has nodes", table)
		}
		w.provided(g.config.unchanged(s.keys.table(table, kindConfig)),
			clientv3.Compare(clientv3.CreateRevision(s.keys.node(table, kindNode, "")), "=", 0).WithPrefix())
		w.do(clientv3.OpDelete(s.keys.table(table, ""), clientv3.WithPrefix()))
		return nil
	})
}

func (g glance) checkRoomForTable() error {
	if !g.config.exists() && g.tables >= api.MaxTables {
		return api.Errorf(http.StatusConflict, "the store has its limit of %d tables", api.MaxTables)
	}
	return nil
}

var defaultConfig = sync.OnceValue(func() placement.Config {
	config, _ := Resolve(placement.Config{}) // the default is valid
	return config
})

// admit checks that the table can take a node, and creates it if need be. A config
// that a member brings counts unless someone has chosen one.
func (s *Session) admit(table string, g glance, w *write, node placement.Node, brought placement.Config) error {
	if !g.node.exists() && g.nodes >= api.MaxMembers {
		return api.Errorf(http.StatusConflict, "table %q has its limit of %d members", table, api.MaxMembers)
	}
	if err := g.checkRoomForTable(); err != nil {
		return err
	}
	key, config := s.keys.table(table, kindConfig), g.config.value.Config
	if !g.config.exists() {
		config = defaultConfig()
	}
	if chosen := g.config.exists() && !g.config.value.Implicit; !chosen && brought != (placement.Config{}) && brought != config {
		var err error
		if config, err = Resolve(brought); err != nil {
			return err
		}
		w.provided(g.config.unchanged(key))
		w.do(put(key, tableConfig{Config: config}, clientv3.NoLease))
	} else {
		// Nested, so that a crowd of first joins need not try twice.
		w.do(clientv3.OpTxn([]clientv3.Cmp{record[tableConfig]{}.unchanged(key)},
			[]clientv3.Op{put(key, tableConfig{defaultConfig(), true}, clientv3.NoLease)}, nil))
	}
	return s.checkBuilds(table, config, node)
}

// builds bounds the memory of a crowd of joins.
var builds = make(chan struct{}, runtime.NumCPU())

// checkBuilds refuses a change after which no router could build the table.
func (s *Session) checkBuilds(table string, config placement.Config, nodes ...placement.Node) error {
	if config.Algorithm == placement.Slots || config.Algorithm == placement.Rendezvous {
		return nil // they take any nodes
	}
	builds <- struct{}{}
	defer func() { <-builds }()
	current, _ := s.Table(table) // or else it is empty
	if _, err := current.Apply(api.Edit{Config: &config, Set: nodes}).Build(); err != nil && !errors.Is(err, placement.ErrNoNodes) {
		return api.Invalid(err)
	}
	return nil
}
