package cluster

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hashloom/hashloom/cluster/api"
)

// DefaultServer is where hashloomd listens unless told otherwise.
const DefaultServer = "http://127.0.0.1:7470"

const (
	// attemptTimeout is how long one daemon has before the next is asked.
	attemptTimeout = 3 * time.Second
	// maxMessage is above the size of the largest table.
	maxMessage = 64 << 20
)

// Config says how to reach the service.
type Config struct {
	// Servers are the URLs of daemons that share one store. The client stays with
	// the first that answers. The default is [DefaultServer].
	Servers []string
	// Token is sent as a bearer token.
	Token string
	// TLS is for https servers. The default trusts the system's authorities.
	TLS *tls.Config
	// Logger hears of outages and recoveries. The default is [slog.Default].
	Logger *slog.Logger
}

// A Client talks to one or more daemons. A daemon's refusal is an [*api.Error]
// that [errors.As] finds.
type Client struct {
	servers   []string
	preferred atomic.Int32
	token     string
	transport *http.Transport
	log       *slog.Logger
}

// NewClient returns a client. It does not connect yet.
func NewClient(config Config) (*Client, error) {
	c := &Client{
		token: config.Token,
		log:   cmp.Or(config.Logger, slog.Default()),
		// HTTP/1 only: a request that times out then takes its connection with it.
		transport: &http.Transport{
			DialContext:         (&net.Dialer{Timeout: attemptTimeout}).DialContext,
			TLSClientConfig:     config.TLS,
			TLSHandshakeTimeout: attemptTimeout,
			MaxIdleConnsPerHost: 16,
			IdleConnTimeout:     time.Minute,
		},
	}
	if len(config.Servers) == 0 {
		config.Servers = []string{DefaultServer}
	}
	for _, server := range config.Servers {
		u, err := url.Parse(server)
		if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || u.User != nil || u.RawQuery != "" {
			return nil, fmt.Errorf("the server %q is not a URL such as %s", server, DefaultServer)
		}
		c.servers = append(c.servers, strings.TrimRight(u.String(), "/"))
	}
	return c, nil
}

// A request is one call of the API.
type request struct {
	method  string
	table   string
	node    *string // if the path has one
	suffix  string  // the rest of the path, and the query
	body    any
	timeout time.Duration // of one attempt
}

func (r request) path() (string, error) {
	path, err := "/v1/tables/"+r.table, api.CheckTableName(r.table)
	if r.node != nil {
		path, err = path+"/members/"+url.PathEscape(*r.node), cmp.Or(err, api.CheckNodeName(*r.node))
	}
	return path + r.suffix, err
}

func call[Reply any](ctx context.Context, c *Client, r request) (reply Reply, err error) {
	path, err := r.path()
	if err != nil {
		return reply, err
	}
	return callPath[Reply](ctx, c, path, r)
}

// callPath asks each daemon in turn until one answers or refuses.
func callPath[Reply any](ctx context.Context, c *Client, path string, r request) (reply Reply, err error) {
	var body []byte
	if r.body != nil {
		if body, err = json.Marshal(r.body); err != nil {
			return reply, err
		}
	}
	attempt := func(server string) (reply Reply, err error) {
		ctx, cancel := context.WithTimeout(ctx, cmp.Or(r.timeout, attemptTimeout))
		defer cancel()
		stream, err := c.send(ctx, r.method, server+path, body)
		if err != nil {
			return reply, err
		}
		defer stream.Close() //nolint:errcheck // it was only read
		data, err := io.ReadAll(io.LimitReader(stream, maxMessage))
		if err != nil {
			return reply, err
		}
		err = json.Unmarshal(data, &reply)
		return reply, err
	}

	var failures []error
	first := int(c.preferred.Load())
	for i := range c.servers {
		at := (first + i) % len(c.servers)
		if reply, err = attempt(c.servers[at]); err == nil || isRefusal(err) {
			return reply, err
		}
		failures = append(failures, fmt.Errorf("%s: %w", c.servers[at], err))
		if ctx.Err() != nil {
			break
		}
		c.passOver(at)
	}
	return reply, errors.Join(failures...)
}

// passOver moves on from a daemon that failed, unless another call already has.
func (c *Client) passOver(server int) {
	c.preferred.CompareAndSwap(int32(server), int32((server+1)%len(c.servers)))
}

// send returns the body of a successful response.
func (c *Client) send(ctx context.Context, method, address string, body []byte) (io.ReadCloser, error) {
	req, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	if c.token != "" {
		req.Header.Set("Authorization", "Bearer "+c.token)
	}
	resp, err := c.transport.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	if resp.StatusCode == http.StatusOK {
		return resp.Body, nil
	}
	defer resp.Body.Close() //nolint:errcheck // it was only read
	data, _ := io.ReadAll(io.LimitReader(resp.Body, api.MaxBodyBytes))
	failure := &api.Error{Status: resp.StatusCode}
	if json.Unmarshal(data, failure) != nil || failure.Message == "" {
		return nil, fmt.Errorf("the answer is not hashloomd's: %s %.100q", resp.Status, bytes.TrimSpace(data))
	}
	return nil, failure
}

// statusOf returns the HTTP status of a daemon's error, or 0 for any other.
func statusOf(err error) int {
	if failure, ok := errors.AsType[*api.Error](err); ok {
		return failure.Status
	}
	return 0
}

// isRefusal reports whether every daemon would say the same.
func isRefusal(err error) bool {
	status := statusOf(err)
	return status >= http.StatusBadRequest && status < http.StatusInternalServerError
}

// retryDelay is short, because a restarted store gives a lease only one TTL, and
// random, so that a fleet does not return in step.
func retryDelay() time.Duration { return 100*time.Millisecond + rand.N(200*time.Millisecond) }

// sleep reports false if ctx ends first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

func seconds(n int) time.Duration { return time.Duration(n) * time.Second }

// trouble holds the current failure of some background work, and logs only when
// one begins or ends.
type trouble struct {
	log             *slog.Logger
	began, resolved string
	current         atomic.Pointer[error]
}

func (t *trouble) set(err error) {
	switch before := t.current.Swap(&err); {
	case before != nil && *before != nil && err == nil:
		t.log.Info(t.resolved)
	case (before == nil || *before == nil) && err != nil:
		t.log.Warn(t.began, "error", err)
	}
}

func (t *trouble) get() error {
	if err := t.current.Load(); err != nil {
		return *err
	}
	return nil
}
