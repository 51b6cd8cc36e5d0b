// Package redisfilter shares a Bloom filter through plain Redis or Valkey, 6.2 or
// later, standalone or cluster. It needs no module and runs no script.
//
// # Guarantee
//
// The bits are those of a [filter.Bloom], so a filter moves between memory, file
// and server. Of all the clients that add a key, at most one hears that it is new.
// If the server has lost a part of the filter, the keys of that part give
// [ErrLost], never "absent". After any other error from an add it is unknown which
// keys went in, and a second try may hear that they were there.
//
// # Cost
//
// One command a key, pipelined: use the batch calls. The bits are cut into strings
// of 8 MiB, which a cluster spreads over its nodes.
//
// # Concurrency
//
// A Filter is safe for concurrent use. If its name is given to a new filter by
// [Upload], it goes on with the new one.
package redisfilter

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/valkey-io/valkey-go"

	"github.com/hashloom/hashloom/filter"
)

var (
	// ErrNotFound says that the server has no filter of that name.
	ErrNotFound = errors.New("there is no such filter")
	// ErrLost says that a part of the filter is gone, and with it keys that were added.
	ErrLost = errors.New("a part of the filter was evicted, deleted or lost; build it again, on a server with maxmemory-policy noeviction")
)

// IsURL reports whether text has a scheme that [Dial] takes.
func IsURL(text string) bool {
	scheme, _, found := strings.Cut(strings.ToLower(text), "://")
	return found && (scheme == "redis" || scheme == "rediss" || scheme == "valkey" || scheme == "valkeys")
}

// Dial connects to redis://[user:password@]host[:port][/db]#name, or rediss:// for
// TLS, and returns the client and the name. Any one node of a cluster will do.
// Errors leave out the password.
func Dial(address string) (client valkey.Client, name string, err error) {
	parsed, err := url.Parse(address)
	if err != nil || !IsURL(address) || parsed.Hostname() == "" || parsed.Fragment == "" || strings.Contains(parsed.Fragment, "@") {
		// A # in a password would put the rest of it in the name.
		return nil, "", errors.New("the address must be redis://host:port/db#name, with no @ in the name and %-escapes in any password")
	}
	option, err := valkey.ParseURL(address)
	if err == nil {
		option.DisableCache = true
		client, err = valkey.NewClient(option)
	}
	if err != nil {
		return nil, "", fmt.Errorf("%s: %w", parsed.Host, err)
	}
	return client, parsed.Fragment, nil
}

// A Filter is a handle on a filter in a server.
type Filter struct {
	client valkey.Client
	name   string
	layout atomic.Pointer[layout]
}

// Open returns the filter of a name, or [ErrNotFound].
func Open(ctx context.Context, client valkey.Client, name string) (*Filter, error) {
	f := &Filter{client: client, name: name}
	l, err := f.readLayout(ctx)
	if err != nil {
		return nil, f.named(err)
	}
	f.layout.Store(l)
	return f, nil
}

// Create makes an empty filter, or opens the one of that name if it has the same
// config. Many clients may call it at once.
func Create(ctx context.Context, client valkey.Client, name string, config filter.Config) (*Filter, error) {
	info, err := filter.BloomInfo(config)
	if err != nil {
		return nil, err
	}
	f, err := Open(ctx, client, name)
	if errors.Is(err, ErrNotFound) {
		f = &Filter{client: client, name: name}
		if err = f.named(f.publish(ctx, info, nil, false)); err == nil {
			f, err = Open(ctx, client, name)
		}
	}
	if err != nil {
		return nil, err
	}
	if found := f.layout.Load(); found.Capacity != info.Capacity || found.Rate != info.Rate {
		return nil, f.named(fmt.Errorf("it exists, for %d keys at a rate of %v", found.Capacity, found.Rate))
	}
	return f, nil
}

func (f *Filter) named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("filter %q: %w", f.name, err)
}

// withLayout runs an operation, and runs it again if its shards were gone because
// the filter has been replaced.
func (f *Filter) withLayout(ctx context.Context, operation func(*layout) error) error {
	for {
		old := f.layout.Load()
		err := operation(old)
		if !errors.Is(err, ErrLost) {
			return f.named(err)
		}
		current, readErr := f.readLayout(ctx)
		if readErr != nil || current.Generation == old.Generation {
			return f.named(errors.Join(err, readErr))
		}
		f.layout.Store(current)
		// An add has made the shards that it touched again.
		if err := f.drop(ctx, old); err != nil {
			return f.named(err)
		}
	}
}

// Info describes the filter, and checks that none of it is lost.
func (f *Filter) Info(ctx context.Context) (info filter.Info, err error) {
	err = f.withLayout(ctx, func(l *layout) error {
		commands := make(valkey.Commands, l.shards())
		for shard := range commands {
			commands[shard] = f.readTrailer(l, shard)
		}
		info = l.info()
		for _, reply := range f.client.DoMulti(ctx, commands...) {
			count, err := parseTrailer(reply.AsBytes())
			if err != nil {
				return err
			}
			info.Count += count
		}
		return nil
	})
	return info, err
}

// Delete removes the filter from the server.
func (f *Filter) Delete(ctx context.Context) error {
	l, err := parseLayout(f.client.Do(ctx, f.client.B().Getdel().Key(f.name).Build()))
	if err == nil {
		err = f.drop(ctx, l)
	}
	return f.named(err)
}
