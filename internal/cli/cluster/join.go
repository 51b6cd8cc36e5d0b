package cluster

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/cluster"
	"github.com/hashloom/hashloom/cluster/api"
	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/cli/connect"
)

type joinFlags struct {
	service connect.Flags
	config  cluster.JoinConfig
	health  string
	wait    time.Duration
}

func joinCommand() *cobra.Command {
	var f joinFlags
	cmd := &cobra.Command{
		Use:   "join --table NAME --name NAME [--addr HOST:PORT]",
		Short: "Hold a node's place in a table until ended",
		Long: `Add a node to a table and keep its lease alive. Ctrl-C or SIGTERM leaves at once;
a process that is killed is gone after its TTL. After an outage it joins again.

A first join creates the table. If the name is taken, join waits out the holder's
lease, in case that process has died, and then fails.`,
		Example: `  hashloom cluster join --table carts --name cart-1 --addr 127.0.0.1:9001
  hashloom cluster join --table carts --name cart-1 --addr 127.0.0.1:9001 \
      --health http://127.0.0.1:9001/healthz --grace 30s`,
		Args: cobra.NoArgs,
		RunE: f.run,
	}
	f.service.Register(cmd)
	flags, node := cmd.Flags(), &f.config.Node
	flags.StringVar(&node.Name, "name", "", "the node's `NAME`, which decides its keys")
	flags.StringVar(&node.Addr, "addr", "", "where routers reach the node, as `HOST:PORT`")
	flags.IntVar(&node.Weight, "weight", 1, "the node's share is `N`, relative to the others; 0 joins drained")
	flags.StringVar(&node.Zone, "zone", "", "the `ZONE` that the node fails with")
	flags.StringToStringVar(&node.Labels, "label", nil, "labels, as `NAME=VALUE,...`")
	flags.DurationVar(&f.config.TTL, "ttl", api.DefaultTTL*time.Second, "how long the node stays after its last sign of life")
	flags.DurationVar(&f.config.Grace, "grace", 0, "stay listed this much longer, so that a restart moves no keys")
	flags.StringVar(&f.health, "health", "", "renew only while a GET of `URL` answers with 2xx")
	flags.DurationVar(&f.wait, "wait", 5*time.Second, "give up if the first join takes this much longer than the TTL")
	command.Require(cmd, "table", "name")
	return command.Graceful(cmd)
}

func (f *joinFlags) run(cmd *cobra.Command, _ []string) error {
	const longest = api.MaxTTL * time.Second
	switch {
	case f.config.TTL <= 0 || f.config.TTL > longest:
		return command.Usagef("--ttl must be from 1s to %v, not %v", longest, f.config.TTL)
	case f.config.Grace < 0 || f.config.Grace > longest:
		return command.Usagef("--grace must be from 0s to %v, not %v", longest, f.config.Grace)
	case f.health != "":
		if u, err := url.Parse(f.health); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			return command.Usagef("--health: %q is not an http or https URL", f.health)
		}
		f.config.Health = f.checkHealth
	}
	f.config.Table, f.config.Node.Drained = f.service.Table, f.config.Node.Weight == 0
	log := connect.Logger()
	client, err := f.service.Client(log)
	if err != nil {
		return err
	}

	patience := f.wait + f.config.TTL
	ctx, cancel := context.WithTimeoutCause(cmd.Context(), patience, fmt.Errorf("gave up after %v; see --wait", patience))
	defer cancel()
	member, err := client.Join(ctx, f.config)
	if err != nil {
		return err
	}
	log.Info("joined", "table", f.config.Table, "node", f.config.Node.Name, "ttl", member.TTL())
	<-cmd.Context().Done()
	if err := member.Close(); err != nil {
		return fmt.Errorf("could not leave, so the node stays until its lease runs out: %w", err)
	}
	return nil
}

func (f *joinFlags) checkHealth(ctx context.Context) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, f.health, nil)
	if err != nil {
		return err
	}
	req.Close = true // a node that accepts no new connection is not healthy
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close() //nolint:errcheck // only the status counts
	if resp.StatusCode/100 != 2 {
		return fmt.Errorf("%s answered %s", req.URL.Redacted(), resp.Status)
	}
	return nil
}
