package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/hashloom/hashloom/cluster"
	"github.com/hashloom/hashloom/cmd/hashloomd/internal/proxy"
	"github.com/hashloom/hashloom/cmd/hashloomd/internal/server"
	"github.com/hashloom/hashloom/cmd/hashloomd/internal/serving"
	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/placement"
)

const (
	demoTable   = "demo"
	demoHeader  = "X-User"
	demoKeys    = 12
	demoLeaver  = "node-b"
	demoTimeout = 30 * time.Second
)

func demoCommand() *cobra.Command {
	var stay bool
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Show keys moving when a member stops",
		Long: `Start a daemon, three members and a proxy on free loopback ports, send requests
through the proxy, stop a member, and send them again. Nothing is kept.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return runDemo(cmd.Context(), stay) },
	}
	cmd.Flags().BoolVar(&stay, "stay", false, "keep running afterwards, until Ctrl-C")
	return command.Graceful(cmd)
}

type demo struct {
	servers             *errgroup.Group
	log                 *slog.Logger
	client              *cluster.Client
	source              proxy.Source
	members             map[string]*cluster.Member
	daemonURL, proxyURL string
}

func runDemo(ctx context.Context, stay bool) error {
	dir, err := os.MkdirTemp("", "hashloomd-demo-")
	if err != nil {
		return err
	}
	// The servers outlive an interrupt, so that the members can leave.
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	d := &demo{servers: new(errgroup.Group), log: slog.New(slog.DiscardHandler), members: map[string]*cluster.Member{}}
	script, cancel := context.WithTimeout(ctx, demoTimeout)
	defer cancel()
	if err = d.start(script, life, dir); err == nil {
		err = d.show(script)
	}
	if err == nil && stay {
		fmt.Printf("\nStill running; Ctrl-C ends it. Open %s, or try:\n\n  curl -H '%s: ada' %s\n  hashloom cluster drain --server %[1]s --table %[4]s --name node-a\n",
			d.daemonURL, demoHeader, d.proxyURL, demoTable)
		<-ctx.Done()
	}
	for _, member := range d.members {
		err = errors.Join(err, member.Close())
	}
	stop()
	return errors.Join(err, d.servers.Wait(), os.RemoveAll(dir))
}

// listen runs a server on a free port, and returns its address.
func (d *demo) listen(serve func(net.Listener) error) (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	d.servers.Go(func() error { return serve(listener) })
	return listener.Addr().String(), nil
}

func (d *demo) start(ctx, life context.Context, dir string) error {
	address, err := d.listen(func(l net.Listener) error {
		return serveEmbedded(life, l, server.Config{Prefix: defaultPrefix, Log: d.log}, dir)
	})
	if err != nil {
		return err
	}
	d.daemonURL = "http://" + address
	fmt.Printf("daemon  %s\n", d.daemonURL)
	if d.client, err = cluster.NewClient(cluster.Config{Servers: []string{d.daemonURL}, Logger: d.log}); err != nil {
		return err
	}
	for _, name := range []string{"node-a", demoLeaver, "node-c"} {
		if err := d.startMember(ctx, life, name); err != nil {
			return err
		}
	}

	d.source.Log = d.log
	d.servers.Go(func() error { return d.source.Watch(life, d.client, demoTable) })
	p, err := proxy.New(proxy.Config{Source: &d.source, Log: d.log, Key: func(r *http.Request) string { return r.Header.Get(demoHeader) }})
	if err != nil {
		return err
	}
	address, err = d.listen(func(l net.Listener) error { return serving.Run(life, p.Server(), l, 0) })
	d.proxyURL = "http://" + address
	fmt.Printf("proxy   %s, routing by the header %s\n", d.proxyURL, demoHeader)
	return err
}

func (d *demo) startMember(ctx, life context.Context, name string) error {
	sayName := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, name) })
	address, err := d.listen(func(l net.Listener) error { return serving.Run(life, serving.New(sayName, d.log), l, 0) })
	if err != nil {
		return err
	}
	member, err := d.client.Join(ctx, cluster.JoinConfig{Table: demoTable, Node: placement.Node{Name: name, Addr: address}})
	if err == nil {
		d.members[name] = member
		fmt.Printf("%s  http://%s\n", name, address)
	}
	return err
}

func (d *demo) show(ctx context.Context) error {
	before, err := d.ask(ctx, len(d.members))
	if err != nil {
		return err
	}
	if err := d.members[demoLeaver].Close(); err != nil {
		return err
	}
	after, err := d.ask(ctx, len(d.members)-1)
	if err != nil {
		return err
	}
	fmt.Printf("\n%-9s %-12s after %s stops\n", "key", "served by", demoLeaver)
	moved := 0
	for i := range before {
		note := ""
		if before[i] != after[i] {
			moved, note = moved+1, "  <- moved"
		}
		fmt.Printf("%-9s %-12s %s%s\n", demoKey(i), before[i], after[i], note)
	}
	fmt.Printf("\n%d of %d keys moved.\n", moved, demoKeys)
	return nil
}

func demoKey(i int) string { return fmt.Sprintf("user:%d", i+1) }

// ask waits until the proxy has so many nodes, and returns who serves each key.
func (d *demo) ask(ctx context.Context, nodes int) ([]string, error) {
	for ; d.source.Table() == nil || d.source.Table().Len() != nodes; time.Sleep(10 * time.Millisecond) {
		if ctx.Err() != nil {
			return nil, fmt.Errorf("waiting for the proxy's table: %w", ctx.Err())
		}
	}
	servers := make([]string, demoKeys)
	for i := range servers {
		req, err := http.NewRequestWithContext(ctx, http.MethodGet, d.proxyURL, nil)
		if err != nil {
			return nil, err
		}
		req.Header.Set(demoHeader, demoKey(i))
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			return nil, err
		}
		body, err := io.ReadAll(resp.Body)
		if err = errors.Join(err, resp.Body.Close()); err != nil {
			return nil, err
		}
		servers[i] = strings.TrimSpace(string(body))
	}
	return servers, nil
}
