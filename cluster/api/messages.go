package api

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/hashloom/hashloom/placement"
)

// Limits of the service.
const (
	MaxTables     = 1000
	MaxTableName  = 128    // bytes
	MaxMembers    = 10_000 // of one table
	MaxNodeBytes  = 4096   // one node as JSON
	MaxLeaseBytes = 128
	MaxBodyBytes  = 1 << 20
	MaxWatchers   = 10_000 // on one daemon
	MaxKeys       = 1000   // in one request to locate
	MaxReplicas   = 100
	MaxTTL        = 3600 // seconds, and the same for a grace period
)

// DefaultTTL is the lease of a member that asks for none, in seconds.
const DefaultTTL = 5

// HeartbeatInterval is how often a daemon tells its watchers that they are current.
const HeartbeatInterval = time.Second

// The names of the events in a watch.
const (
	EventSnapshot  = "snapshot"  // a [Table]
	EventDelta     = "delta"     // a [Delta]
	EventHeartbeat = "heartbeat" // an empty object
)

// A Claim asks for a name in a table.
type Claim struct {
	Node placement.Node `json:"node"`
	// TTL and Grace are in seconds.
	TTL   int `json:"ttl,omitempty"`
	Grace int `json:"grace,omitempty"`
	// Lease is made by the daemon if empty. A client that picks its own can repeat
	// the claim, to retry it or to change its node.
	Lease string `json:"lease,omitempty"`
	Settings
}

// Settings are what a member learns with each renewal and brings to its next
// claim, so that they outlive the store. They never replace what an operator has
// set in the store.
type Settings struct {
	Config   placement.Config `json:"config,omitzero"`
	Override Override         `json:"override,omitzero"`
}

// A Grant answers a claim or a renewal.
type Grant struct {
	Receipt
	Lease string `json:"lease"`
	// TTL is what was granted, in seconds. etcd raises one that is too short.
	TTL int `json:"ttl"`
	Settings
}

// A Renewal keeps a lease alive.
type Renewal struct {
	Lease string `json:"lease"`
}

// A Receipt says that a write shows in every table of this version or later.
type Receipt struct {
	Store   string `json:"store"`
	Version uint64 `json:"version"`
}

// An Override is an operator's word on a node, which outranks the node's own.
type Override struct {
	Weight  *int  `json:"weight,omitempty"` // 0 drains
	Drained *bool `json:"drained,omitempty"`
}

// A State says what keeps a node in its table.
type State string

// The states of a node.
const (
	Leased  State = "leased"
	Pinned  State = "pinned"
	InGrace State = "grace" // its process has gone, and another may take the name
)

// A Status is a table as an operator sees it.
type Status struct {
	Stamp
	Config placement.Config `json:"config"`
	Nodes  []Member         `json:"nodes"`
	// Problem says why routers do not adopt the table, if they do not.
	Problem string `json:"problem,omitempty"`
}

// A Member is a node in a [Status].
type Member struct {
	Name    string            `json:"name"`
	Weight  int               `json:"weight"`
	Zone    string            `json:"zone,omitempty"`
	Addr    string            `json:"addr,omitempty"`
	Labels  map[string]string `json:"labels,omitempty"`
	Drained bool              `json:"drained"`
	State   State             `json:"state"`
	TTL     int               `json:"ttl,omitempty"`
	Share   float64           `json:"share"` // of all possible keys
}

// A Listing names the tables of a store.
type Listing struct {
	Receipt
	Tables []Summary `json:"tables"`
}

// A Summary is a table in a [Listing].
type Summary struct {
	Name      string              `json:"name"`
	Algorithm placement.Algorithm `json:"algorithm"`
	Nodes     int                 `json:"nodes"`
}

// Locations answers a request to locate keys.
type Locations struct {
	Stamp
	Reset bool       `json:"reset,omitempty"`
	Keys  []Location `json:"keys"`
}

// A Location is a key with its nodes, the owner first.
type Location struct {
	Key   string            `json:"key"`
	Nodes []*placement.Node `json:"nodes"`
}

// A Preview says what an [Edit] would move, as a [placement.Plan] does. The stamp
// is that of the table before.
type Preview struct {
	Stamp
	Moved     float64    `json:"moved"`
	Minimum   float64    `json:"minimum"`
	Transfers []Transfer `json:"transfers"`
}

// A Transfer is the share of all keys that one node hands to another.
type Transfer struct {
	From  string  `json:"from"`
	To    string  `json:"to"`
	Share float64 `json:"share"`
}

// An Error is a daemon's refusal or failure.
type Error struct {
	Status  int    `json:"-"` // of HTTP
	Message string `json:"error"`
	// HolderTTL is set if a name is taken: the holder's lease, in seconds.
	HolderTTL int `json:"holder_ttl,omitempty"`
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an [*Error].
func Errorf(status int, format string, args ...any) error {
	return &Error{Status: status, Message: fmt.Sprintf(format, args...)}
}

// CheckTableName refuses what cannot name a table.
func CheckTableName(name string) error {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
	if name == "" || len(name) > MaxTableName || name[0] == '.' || strings.Trim(name, alphabet) != "" {
		return Errorf(http.StatusBadRequest, "%.80q cannot name a table: use 1 to %d letters, digits, '.', '_' and '-', with no '.' first",
			name, MaxTableName)
	}
	return nil
}

// CheckNodeName refuses a name that cannot be one step of a URL's path.
func CheckNodeName(name string) error {
	if strings.Trim(name, "./") == "" {
		return Errorf(http.StatusBadRequest, "%.80q cannot name a node: a name needs more than '.' and '/'", name)
	}
	return nil
}

// CheckNode refuses a node that no table of the service can hold.
func CheckNode(node placement.Node) error {
	node.Drained = false // or the table below would be empty
	if _, err := placement.New([]placement.Node{node}, placement.Config{Algorithm: placement.Rendezvous}); err != nil {
		return Invalid(err)
	}
	if text, _ := json.Marshal(node); len(text) > MaxNodeBytes {
		return Errorf(http.StatusBadRequest, "node %.80q has %d bytes as JSON; the limit is %d", node.Name, len(text), MaxNodeBytes)
	}
	return CheckNodeName(node.Name)
}

// Invalid turns an error of package placement into a refusal.
func Invalid(err error) error { return Errorf(http.StatusBadRequest, "%v", err) }
