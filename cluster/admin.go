package cluster

import (
	"context"
	"net/http"
	"time"

	"github.com/hashloom/hashloom/cluster/api"
	"github.com/hashloom/hashloom/placement"
)

// buildTimeout is for calls on which the daemon builds tables.
const buildTimeout = 15 * time.Second

// Tables lists the tables.
func (c *Client) Tables(ctx context.Context) (api.Listing, error) {
	return callPath[api.Listing](ctx, c, "/v1/tables", request{method: http.MethodGet})
}

// Get reads a table once. It reflects every write acknowledged before the call.
func (c *Client) Get(ctx context.Context, table string) (api.Table, error) {
	t, err := call[api.Table](ctx, c, request{method: http.MethodGet, table: table})
	if err != nil {
		return api.Table{}, err
	}
	return t.Verified()
}

// Status reads a table with the state and share of each member.
func (c *Client) Status(ctx context.Context, table string) (api.Status, error) {
	return call[api.Status](ctx, c, request{method: http.MethodGet, table: table, suffix: "/members"})
}

// Configure creates a table, or changes its algorithm and parameters, which
// moves most keys. Algorithms that depend on the order of the nodes are refused.
func (c *Client) Configure(ctx context.Context, table string, config placement.Config) (api.Receipt, error) {
	return call[api.Receipt](ctx, c, request{method: http.MethodPut, table: table, body: config, timeout: buildTimeout})
}

// Delete removes a table that has no members.
func (c *Client) Delete(ctx context.Context, table string) (api.Receipt, error) {
	return call[api.Receipt](ctx, c, request{method: http.MethodDelete, table: table})
}

// Preview says what an edit would move, and changes nothing.
func (c *Client) Preview(ctx context.Context, table string, edit api.Edit) (api.Preview, error) {
	return call[api.Preview](ctx, c, request{method: http.MethodPost, table: table, suffix: "/preview", body: edit, timeout: buildTimeout})
}

// Pin lists a node with no lease, until it is removed.
func (c *Client) Pin(ctx context.Context, table string, node placement.Node) (api.Receipt, error) {
	return call[api.Receipt](ctx, c, request{method: http.MethodPut, table: table, node: &node.Name, body: node})
}

// Remove takes a node out of a table. A live [Member] joins again; drain it instead.
func (c *Client) Remove(ctx context.Context, table, name string) (api.Receipt, error) {
	return call[api.Receipt](ctx, c, request{method: http.MethodDelete, table: table, node: &name})
}

// Reweight sets a node's weight; 0 drains it. The setting outranks the node's
// own, and stays with the name until it leaves without a grace period or is removed.
func (c *Client) Reweight(ctx context.Context, table, name string, weight int) (api.Receipt, error) {
	return c.override(ctx, table, name, api.Override{Weight: &weight})
}

// Drain takes a node's keys away while it stays listed, or gives them back. The
// setting lasts as that of [Client.Reweight] does.
func (c *Client) Drain(ctx context.Context, table, name string, drained bool) (api.Receipt, error) {
	return c.override(ctx, table, name, api.Override{Drained: &drained})
}

func (c *Client) override(ctx context.Context, table, name string, override api.Override) (api.Receipt, error) {
	return call[api.Receipt](ctx, c, request{method: http.MethodPatch, table: table, node: &name, body: override})
}
