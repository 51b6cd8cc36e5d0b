package proxy

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/hashloom/hashloom/cluster"
	"github.com/hashloom/hashloom/internal/nodefile"
	"github.com/hashloom/hashloom/placement"
)

const (
	fileInterval = 250 * time.Millisecond
	dnsInterval  = 2 * time.Second
	dnsTimeout   = 5 * time.Second
)

// A Source holds a proxy's table. It keeps the last good one through any failure.
type Source struct {
	Log *slog.Logger

	table     atomic.Pointer[placement.Table]
	view      atomic.Pointer[cluster.View]
	confirmed atomic.Pointer[time.Time]
}

// Table returns nil until there is a table.
func (s *Source) Table() *placement.Table { return s.table.Load() }

// Age returns how long ago the table was last confirmed, or 0 if there is none.
func (s *Source) Age() time.Duration {
	if view := s.view.Load(); view != nil {
		return view.Age()
	}
	if confirmed := s.confirmed.Load(); confirmed != nil {
		return time.Since(*confirmed)
	}
	return 0
}

// Watch follows a table of the service until ctx ends or the service refuses.
func (s *Source) Watch(ctx context.Context, client *cluster.Client, table string) error {
	watcher, err := client.Watch(ctx, cluster.WatchConfig{Tables: []string{table}, OnChange: func(change cluster.Change) {
		s.table.Store(change.To)
		s.Log.Info("new table", "nodes", change.To.Len(), "version", change.Version)
	}})
	if err == nil {
		defer watcher.Close()
		s.view.Store(watcher.View(table))
	} else if ctx.Err() == nil {
		return err
	}
	<-ctx.Done()
	return nil
}

// A Loader is a source of nodes that has to be asked.
type Loader struct {
	// load returns no table if it cannot tell yet.
	load     func(context.Context) (*placement.Table, error)
	interval time.Duration
}

// Load asks a loader once.
func (s *Source) Load(ctx context.Context, loader Loader) error {
	table, err := loader.load(ctx)
	if err != nil || table == nil {
		return err
	}
	if old := s.Table(); old == nil || old != table && !old.Equal(table) {
		s.table.Store(table)
		s.Log.Info("new table", "nodes", table.Len())
	}
	s.confirmed.Store(new(time.Now()))
	return nil
}

// Poll asks a loader again and again until ctx ends.
func (s *Source) Poll(ctx context.Context, loader Loader) {
	for warned := ""; ; {
		switch err := s.Load(ctx, loader); {
		case err == nil:
			warned = ""
		case err.Error() != warned && ctx.Err() == nil:
			warned = err.Error()
			s.Log.Warn("cannot load the nodes; keeping the last table", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(loader.interval):
		}
	}
}

// File loads a node file, and again when it has changed and then been left alone
// for one interval, since it may be half written before that.
func File(path string, config placement.Config) Loader {
	var loaded, seen os.FileInfo
	var table *placement.Table
	return Loader{interval: fileInterval, load: func(context.Context) (*placement.Table, error) {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		before := seen
		switch seen = info; {
		case loaded != nil && (sameVersion(info, loaded) || !info.Mode().IsRegular()):
			return table, nil
		case before != nil && !sameVersion(info, before):
			return nil, nil
		}
		list, err := nodefile.Read(path, config.Algorithm)
		if err != nil {
			return nil, err
		}
		next, err := list.Table(config)
		if err == nil {
			table, loaded = next, info
		}
		return next, err
	}}
}

func sameVersion(a, b os.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

// DNS loads the addresses of a name, as nodes named address:port. It takes IPv6
// only if there is no IPv4, or a host with both would be two nodes.
func DNS(resolver *net.Resolver, host string, port uint16, config placement.Config) Loader {
	var known []netip.Addr
	var table *placement.Table
	return Loader{interval: dnsInterval, load: func(ctx context.Context) (*placement.Table, error) {
		ctx, cancel := context.WithTimeout(ctx, dnsTimeout)
		defer cancel()
		addresses, err := resolver.LookupNetIP(ctx, "ip4", host)
		if failure, isDNS := errors.AsType[*net.DNSError](err); err != nil && (!isDNS || failure.IsNotFound) {
			addresses, err = resolver.LookupNetIP(ctx, "ip6", host)
		}
		if err != nil {
			return nil, err
		}
		slices.SortFunc(addresses, netip.Addr.Compare)
		if addresses = slices.Compact(addresses); slices.Equal(addresses, known) {
			return table, nil
		}
		nodes := make([]placement.Node, len(addresses))
		for i, address := range addresses {
			nodes[i].Name = netip.AddrPortFrom(address.Unmap(), port).String()
		}
		next, err := placement.New(nodes, config)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", host, err)
		}
		table, known = next, addresses
		return table, nil
	}}
}
