package store

import (
	"fmt"

	"go.etcd.io/etcd/api/v3/mvccpb"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/hashloom/hashloom/cluster/api"
	"github.com/hashloom/hashloom/placement"
)

// A Happening is a kind of [Event].
type Happening string

// What can happen to a table or one of its nodes.
const (
	Configured Happening = "configured"
	Deleted    Happening = "deleted"
	Joined     Happening = "joined"
	Changed    Happening = "changed"
	Left       Happening = "left"
	Expired    Happening = "expired"
)

// An Event is one change to a table.
type Event struct {
	Version     uint64
	Table, Node string
	What        Happening
}

// A mirror is what etcd holds under the prefix at one revision. It does no I/O
// and is not safe for concurrent use.
type mirror struct {
	keys     keys
	id       string
	revision int64
	keyCount int64
	tables   map[string]*table
}

type table struct {
	config  record[tableConfig]
	entries map[string]entry
	nodes   int
	leftAt  int64 // the revision of the last leave

	// Reading a table takes time with its size, so a burst of writes is only noted.
	content api.Table
	stale   map[string]bool
}

// noTable stands in for a table that does not exist. It is never written.
var noTable table

func newMirror(k keys, id string, revision int64, kvs []*mvccpb.KeyValue) (*mirror, error) {
	m := &mirror{keys: k, id: id, revision: revision, keyCount: int64(len(kvs)), tables: map[string]*table{}}
	for _, kv := range kvs {
		if _, err := m.write(kv, false); err != nil {
			return nil, err
		}
	}
	return m, nil
}

func (m *mirror) table(name string) *table {
	if t := m.tables[name]; t != nil {
		return t
	}
	return &noTable
}

// apply takes events in whole revisions, and skips those that it is already past.
func (m *mirror) apply(events []*mvccpb.Event) ([]Event, error) {
	var happened []Event
	past := m.revision
	for _, e := range events {
		if e.Kv.ModRevision <= past {
			continue
		}
		if string(e.Kv.Key) == m.keys.identity() {
			return nil, errReplaced
		}
		deleted := e.Type == mvccpb.DELETE
		if deleted {
			m.keyCount--
		} else if e.Kv.CreateRevision == e.Kv.ModRevision {
			m.keyCount++
		}
		event, err := m.write(e.Kv, deleted)
		if err != nil {
			return nil, err
		}
		if m.revision = e.Kv.ModRevision; event.Table != "" {
			happened = append(happened, event)
		}
	}
	return happened, nil
}

// write returns an event with no What if only the table's TTL can have changed.
func (m *mirror) write(kv *mvccpb.KeyValue, deleted bool) (Event, error) {
	tableName, kind, name := m.keys.parse(string(kv.Key))
	if tableName == "" {
		return Event{}, nil
	}
	t := m.tables[tableName]
	if t == nil {
		t = &table{entries: map[string]entry{}, stale: map[string]bool{}}
		m.tables[tableName] = t
	}

	event := Event{Version: uint64(kv.ModRevision), Table: tableName, Node: name}
	var err error
	switch kind {
	case kindLeft:
		t.leftAt = kv.ModRevision
	case kindConfig:
		if event.What, err = Configured, t.config.set(kv, deleted); deleted {
			event.What = Deleted
		}
	case kindNode, kindHolder, kindOverride:
		event.What, err = t.writeEntry(kind, name, kv, deleted)
	}
	if err != nil {
		return Event{}, fmt.Errorf("the value of %q is not one that this release can read: %w", kv.Key, err)
	}
	if !t.config.exists() && len(t.entries) == 0 {
		delete(m.tables, tableName)
	}
	return event, nil
}

func (t *table) writeEntry(kind, name string, kv *mvccpb.KeyValue, deleted bool) (what Happening, err error) {
	e := t.entries[name]
	listed := e.node.exists()
	switch kind {
	case kindHolder:
		err = e.holder.set(kv, deleted)
	case kindOverride:
		what, err = Changed, e.override.set(kv, deleted)
	case kindNode:
		what, err = Changed, e.node.set(kv, deleted)
		e.node.value.Name = name
	}
	if t.entries[name] = e; !e.node.exists() && !e.holder.exists() && !e.override.exists() {
		delete(t.entries, name)
	}
	t.stale[name] = true

	switch {
	case listed == e.node.exists():
		if !listed {
			what = ""
		}
	case !listed:
		t.nodes, what = t.nodes+1, Joined
	case t.leftAt == kv.ModRevision:
		t.nodes, what = t.nodes-1, Left
	default:
		t.nodes, what = t.nodes-1, Expired
	}
	return what, err
}

func (r *record[T]) set(kv *mvccpb.KeyValue, deleted bool) error {
	if *r = (record[T]{}); deleted {
		return nil
	}
	r.revision, r.lease = kv.ModRevision, clientv3.LeaseID(kv.Lease)
	return decode(kv.Value, &r.value)
}

// read returns a table at the mirror's revision. One that does not exist has no
// config and no nodes.
func (m *mirror) read(name string) api.Table {
	content := api.Table{Nodes: []placement.Node{}}
	if t := m.tables[name]; t != nil {
		content = t.read()
	}
	content.Store, content.Version = m.id, uint64(m.revision)
	return content
}

func (t *table) read() api.Table {
	if len(t.stale) == 0 && t.content.Config == t.config.value.Config {
		return t.content
	}
	edit := api.Edit{Config: &t.config.value.Config}
	for name := range t.stale {
		if e := t.entries[name]; e.node.exists() {
			edit.Set = append(edit.Set, e.effective())
		} else {
			edit.Remove = append(edit.Remove, name)
		}
	}
	clear(t.stale)
	t.content = t.content.Apply(edit)
	t.content.TTL = 0
	for _, e := range t.entries {
		t.content.TTL = max(t.content.TTL, e.holder.value.TTL)
	}
	return t.content
}
