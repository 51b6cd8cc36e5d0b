package store

import (
	"bytes"
	"encoding/json"
	"strings"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/hashloom/hashloom/cluster/api"
	"github.com/hashloom/hashloom/placement"
)

// format is the version of the keys and values that docs/service-store.md specifies.
const format = 1

// The kinds of key in a table. The last three are followed by a node's name.
const (
	kindConfig   = "config"
	kindLeft     = "left" // written first by a leave, which tells it from an expiry
	kindNode     = "nodes"
	kindHolder   = "holders"
	kindOverride = "overrides"
)

type identity struct {
	Format int    `json:"format"`
	ID     string `json:"id"`
}

type tableConfig struct {
	Config placement.Config `json:"config"`
	// Implicit is set if a first join made the table, and nobody chose its config.
	Implicit bool `json:"implicit,omitempty"`
}

// A holder has the right to a name. That of a pinned node is empty.
type holder struct {
	Lease string `json:"lease,omitempty"`
	TTL   int    `json:"ttl,omitempty"`
	Grace int    `json:"grace,omitempty"`
}

// A record is the value of one key, if it has one.
type record[T any] struct {
	value    T
	revision int64 // of the last write; 0 if there is no such key
	lease    clientv3.LeaseID
}

func (r record[T]) exists() bool { return r.revision != 0 }

// unchanged holds while the key is as the record has it.
func (r record[T]) unchanged(key string) clientv3.Cmp {
	return clientv3.Compare(clientv3.ModRevision(key), "=", r.revision)
}

// An entry is all that is stored under one name.
type entry struct {
	node     record[placement.Node]
	holder   record[holder]
	override record[api.Override]
}

// effective returns the node as routers see it.
func (e entry) effective() placement.Node {
	node, override := e.node.value, e.override.value
	if override.Drained != nil {
		node.Drained = *override.Drained
	}
	switch {
	case override.Weight == nil:
	case *override.Weight == 0:
		node.Drained = true
	default:
		node.Weight = *override.Weight
	}
	return node
}

func (e entry) state() api.State {
	switch {
	case !e.holder.exists():
		return api.InGrace
	case e.holder.value.Lease == "":
		return api.Pinned
	}
	return api.Leased
}

// keys makes and reads the keys under a prefix.
type keys string

func (k keys) identity() string { return string(k) + "store" }

// table returns the key of a kind, or with "" the prefix of all the table's keys.
func (k keys) table(table, kind string) string { return string(k) + "tables/" + table + "/" + kind }

func (k keys) node(table, kind, name string) string { return k.table(table, kind) + "/" + name }

// parse returns an empty table for a key that is of none.
func (k keys) parse(key string) (table, kind, name string) {
	rest, found := strings.CutPrefix(key, string(k)+"tables/")
	if !found {
		return "", "", ""
	}
	table, rest, _ = strings.Cut(rest, "/")
	kind, name, _ = strings.Cut(rest, "/")
	return table, kind, name
}

func put[T identity | tableConfig | holder | placement.Node | api.Override](key string, value T, lease clientv3.LeaseID) clientv3.Op {
	text, _ := json.Marshal(value) // none of these types can fail
	return clientv3.OpPut(key, string(text), clientv3.WithLease(lease))
}

// decode refuses unknown fields: one that is skipped might move keys.
func decode[T any](data []byte, into *T) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}
