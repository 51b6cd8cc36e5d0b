package adapter

import (
	"cmp"
	"net"
	"strings"
	"sync/atomic"

	"github.com/hashloom/hashloom/placement"
)

// A MemcacheSelector is a ServerSelector for bradfitz/gomemcache:
//
//	memcache.NewFromSelector(adapter.NewMemcacheSelector(table))
//
// A node is dialled by its address, or else its name: a Unix socket if that has
// a slash, and on port 11211 if it has no port.
type MemcacheSelector struct {
	current atomic.Pointer[servers]
}

type servers struct {
	table *placement.Table
	addrs []net.Addr // by node; nil if it is drained
}

// NewMemcacheSelector returns a selector that places keys as table does.
func NewMemcacheSelector(table *placement.Table) *MemcacheSelector {
	s := new(MemcacheSelector)
	s.Update(table)
	return s
}

// Update switches to another table.
func (s *MemcacheSelector) Update(table *placement.Table) {
	next := &servers{table: table}
	for node := range table.Nodes() {
		var addr net.Addr
		if !node.Drained {
			addr = memcacheAddr(cmp.Or(node.Addr, node.Name))
		}
		next.addrs = append(next.addrs, addr)
	}
	s.current.Store(next)
}

// PickServer returns the address of the node that owns key. It never fails.
func (s *MemcacheSelector) PickServer(key string) (net.Addr, error) {
	current := s.current.Load()
	return current.addrs[current.table.Index(key)], nil
}

// Each calls visit for the nodes that take keys, until it returns an error.
func (s *MemcacheSelector) Each(visit func(net.Addr) error) error {
	for _, addr := range s.current.Load().addrs {
		if addr == nil {
			continue
		}
		if err := visit(addr); err != nil {
			return err
		}
	}
	return nil
}

// An unresolved address is looked up at each dial, and so follows DNS.
type unresolved struct{ network, address string }

func (a unresolved) Network() string { return a.network }
func (a unresolved) String() string  { return a.address }

func memcacheAddr(address string) net.Addr {
	if strings.Contains(address, "/") {
		return unresolved{"unix", address}
	}
	if _, _, err := net.SplitHostPort(address); err != nil {
		address = net.JoinHostPort(strings.Trim(address, "[]"), "11211")
	}
	return unresolved{"tcp", address}
}
