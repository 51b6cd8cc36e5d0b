package cli

import (
	"context"
	"net"
	"os"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"

	"github.com/hashloom/hashloom/cmd/hashloomd/internal/proxy"
	"github.com/hashloom/hashloom/cmd/hashloomd/internal/serving"
	"github.com/hashloom/hashloom/cmd/hashloomd/internal/store"
	"github.com/hashloom/hashloom/internal/cli/algorithm"
	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/cli/connect"
	"github.com/hashloom/hashloom/placement"
)

const (
	// drainTime is how long requests in flight have when the proxy stops.
	drainTime = 20 * time.Second
	// A proxy's heap is small and nearly all garbage, so Go's default of 100 would
	// collect it a hundred times a second.
	proxyGCPercent = 400
)

type proxyFlags struct {
	listen, admin, key string
	service            connect.Flags
	nodes, dns         string
	config             placement.Config
	bounds             placement.BalancerConfig
	log                logFlag
}

func proxyCommand() *cobra.Command {
	var f proxyFlags
	cmd := &cobra.Command{
		Use:   "proxy --listen ADDR --key KEY (--table NAME | --nodes FILE | --dns HOST:PORT)",
		Short: "Pass each HTTP request to the node that owns its key",
		Long: `Pass each HTTP, WebSocket or gRPC request to the node that owns its key: to the
node's addr, or else its name. A request with no key goes to the least loaded node.

A node that refuses connections is sidelined until it accepts them again, and its
keys go to their next nodes. A request that a node may have received is sent again
only if it is a GET, HEAD, OPTIONS or TRACE with no body.`,
		Example: `  hashloomd proxy --listen :8080 --table carts --key header:X-User
  hashloomd proxy --listen :8080 --nodes caches.txt --key path --load-factor 1.25
  hashloomd proxy --listen :8080 --dns carts.shop.svc.cluster.local:9000 --key cookie:session`,
		Args: cobra.NoArgs,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.listen, "listen", "", "listen on `HOST:PORT`")
	flags.StringVar(&f.key, "key", "", "where the `KEY` is: "+proxy.KeyForms)
	f.service.Register(cmd)
	flags.StringVar(&f.nodes, "nodes", "", "take the nodes from `FILE`, and reload it when it changes")
	flags.StringVar(&f.dns, "dns", "", "take the nodes from the addresses of `HOST:PORT`")
	algorithm.Register(cmd, &f.config)
	algorithm.Flags(new(placement.Config)).VisitAll(func(flag *pflag.Flag) { cmd.MarkFlagsMutuallyExclusive("table", flag.Name) })
	flags.Float64Var(&f.bounds.Factor, "load-factor", 0, "send a request elsewhere when its owner has `F` times its share of the load (default never)")
	flags.Int64Var(&f.bounds.Floor, "load-floor", 0, "with --load-factor, let every node have `N` requests in flight")
	flags.StringVar(&f.admin, "admin", "", "serve /readyz and /metrics on `HOST:PORT`")
	f.log.register(cmd)
	command.Require(cmd, "listen", "key")
	cmd.MarkFlagsOneRequired("table", "nodes", "dns")
	cmd.MarkFlagsMutuallyExclusive("table", "nodes", "dns")
	cmd.MarkFlagsMutuallyExclusive("server", "nodes", "dns")
	return command.Graceful(cmd)
}

func (f *proxyFlags) run(cmd *cobra.Command, _ []string) (err error) {
	log := f.log.logger()
	config := proxy.Config{Source: &proxy.Source{Log: log}, Log: log}
	if config.Key, err = proxy.ParseKey(f.key); err != nil {
		return command.Usagef("--key: %v", err)
	}
	if err := f.config.Validate(); err != nil {
		return command.Usagef("%v", err)
	}
	switch {
	case f.bounds.Factor != 0:
		config.BoundedLoads = &f.bounds
	case f.bounds.Floor != 0:
		return command.Usagef("--load-floor needs --load-factor")
	}
	p, err := proxy.New(config)
	if err != nil {
		return command.Usagef("%v", err)
	}
	follow, err := f.follower(cmd.Context(), config.Source)
	if err != nil {
		return err
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(proxyGCPercent)
	}

	listener, err := net.Listen("tcp", f.listen)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(cmd.Context())
	if f.admin != "" {
		admin, err := net.Listen("tcp", f.admin)
		if err != nil {
			return err
		}
		group.Go(func() error { return serving.Run(ctx, serving.New(p.Admin(), log), admin, time.Second) })
	}
	log.Info("listening", "address", listener.Addr().String())
	group.Go(func() error { return follow(ctx) })
	group.Go(func() error { return serving.Run(ctx, p.Server(), listener, drainTime) })
	return group.Wait()
}

// follower returns what keeps the source current. A node file must be right at the
// start; the service and DNS may have no nodes yet.
func (f *proxyFlags) follower(ctx context.Context, source *proxy.Source) (func(context.Context) error, error) {
	if f.nodes == "" && f.dns == "" {
		client, err := f.service.Client(source.Log)
		return func(ctx context.Context) error { return source.Watch(ctx, client, f.service.Table) }, err
	}
	var err error
	var loader proxy.Loader
	if f.nodes != "" {
		loader = proxy.File(f.nodes, f.config)
		err = source.Load(ctx, loader)
	} else {
		loader, err = f.dnsLoader(f.config)
	}
	return func(ctx context.Context) error {
		source.Poll(ctx, loader)
		return nil
	}, err
}

func (f *proxyFlags) dnsLoader(config placement.Config) (proxy.Loader, error) {
	host, portText, _ := net.SplitHostPort(f.dns)
	port, err := strconv.ParseUint(portText, 10, 16)
	if err != nil || host == "" {
		return proxy.Loader{}, command.Usagef("--dns: %q is not HOST:PORT", f.dns)
	}
	if config, err = store.Resolve(config); err != nil {
		return proxy.Loader{}, command.Usagef("--dns: %v", err)
	}
	return proxy.DNS(net.DefaultResolver, host, uint16(port), config), nil
}
