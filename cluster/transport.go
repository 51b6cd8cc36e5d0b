package cluster

import (
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hashloom/hashloom/placement"
)

// ErrNoTable is the error of a [Transport] that has no table yet.
var ErrNoTable = errors.New("there is no table yet")

const (
	dialTimeout = 2 * time.Second
	// A request may be what kills the nodes, so few get to see it.
	maxSends    = 3
	maxAttempts = 8 // with the nodes that could not be reached
	// smallResponse is the size up to which a response is read whole before it is
	// returned, so that a node that dies in the middle of it fails nothing.
	smallResponse = 64 << 10
)

// TransportConfig says how a [Transport] routes.
type TransportConfig struct {
	// Table returns the current table, as [View.Table] does, or nil if there is
	// none yet. It is called for each request.
	Table func() *placement.Table
	// Key returns a request's key. With "" it goes to the least loaded node.
	Key func(*http.Request) string
	// BoundedLoads, if set, sends a request to another node when its owner is full.
	BoundedLoads *placement.BalancerConfig
	// Failover sidelines a node that cannot be reached until it accepts connections
	// again, and gives its requests to each key's next node. A request that may have
	// been received is sent again only if it is a GET, HEAD, OPTIONS or TRACE with
	// no body.
	Failover bool
	// TLS is for https. A node's certificate must be for its address, unless this
	// sets a ServerName.
	TLS *tls.Config
}

// A Transport is an [http.RoundTripper] that sends each request straight to the
// node that owns its key: to its Addr, or else its name. That is host:port, with
// http:// or https:// before it to override the request's scheme. The Host header
// is kept. gRPC goes over HTTP/2, also without TLS.
//
// A request counts as load on its node until its response body is closed.
type Transport struct {
	key        func(*http.Request) string
	failover   bool
	router     *router
	web, http2 *http.Transport
}

// NewTransport returns a transport with connections of its own.
func NewTransport(config TransportConfig) (*Transport, error) {
	if config.Table == nil || config.Key == nil {
		return nil, errors.New("a transport needs a Table and a Key")
	}
	router, err := newRouter(config.Table, config.BoundedLoads)
	if err != nil {
		return nil, err
	}
	connections := func() *http.Transport {
		return &http.Transport{
			DialContext:           (&net.Dialer{Timeout: dialTimeout}).DialContext,
			TLSClientConfig:       config.TLS.Clone(),
			TLSHandshakeTimeout:   10 * time.Second,
			ExpectContinueTimeout: time.Second,
			MaxIdleConnsPerHost:   1024,
			IdleConnTimeout:       90 * time.Second,
			DisableCompression:    true,
		}
	}
	t := &Transport{key: config.Key, failover: config.Failover, router: router, web: connections(), http2: connections()}
	t.http2.Protocols = new(http.Protocols)
	t.http2.Protocols.SetHTTP2(true)
	t.http2.Protocols.SetUnencryptedHTTP2(true)
	return t, nil
}

// CloseIdleConnections closes the connections that no request is using.
func (t *Transport) CloseIdleConnections() {
	t.web.CloseIdleConnections()
	t.http2.CloseIdleConnections()
}

// RoundTrip sends one request.
func (t *Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	key := t.key(req)
	hasBody := req.Body != nil && req.Body != http.NoBody
	repeatable := t.failover && !hasBody && isSafe(req.Method)

	var tried []*backend
	err := ErrNoTable
	for sends := 0; sends < maxSends && len(tried) < maxAttempts; {
		slot, found := t.router.pick(key, tried)
		if !found {
			break
		}
		var body *requestBody
		if hasBody {
			body = &requestBody{source: req.Body}
		}
		var resp *http.Response
		if resp, err = t.send(req, body, slot, repeatable); err == nil {
			body.handOver()
			return resp, nil
		}
		slot.release()
		err = fmt.Errorf("node %s: %w", slot.backend.name, err)
		if !t.failover || req.Context().Err() != nil {
			break
		}
		unreachable := isDialError(err)
		if unreachable {
			t.router.sideline(slot.backend, req.URL.Scheme)
		} else {
			sends++
		}
		if !repeatable && (!unreachable || body != nil && body.touched.Load()) {
			break
		}
		tried = append(tried, slot.backend)
	}
	if hasBody {
		_ = req.Body.Close() // the failure to send is the one to report
	}
	return nil, err
}

func (t *Transport) send(req *http.Request, body *requestBody, slot slot, readWhole bool) (*http.Response, error) {
	out, address := *req, *req.URL
	out.URL, address.Host = &address, slot.backend.host
	if slot.backend.scheme != "" {
		address.Scheme = slot.backend.scheme
	}
	if body != nil {
		out.Body = body
	}
	connections := t.web
	if isGRPC(req) {
		connections = t.http2
	}
	resp, err := connections.RoundTrip(&out)
	if err != nil {
		return nil, err
	}

	switch upgraded, isUpgrade := resp.Body.(io.ReadWriteCloser); {
	case resp.Body == http.NoBody:
		slot.release()
	case isUpgrade:
		resp.Body = &tunnel{responseBody{ReadCloser: upgraded, slot: slot}, upgraded}
	case readWhole && resp.ContentLength > 0 && resp.ContentLength <= smallResponse && req.Method != http.MethodHead:
		data := make([]byte, resp.ContentLength)
		_, err := io.ReadFull(resp.Body, data)
		_ = resp.Body.Close() // it has been read
		if err != nil {
			return nil, err
		}
		slot.release()
		resp.Body = io.NopCloser(bytes.NewReader(data))
	default:
		resp.Body = &responseBody{ReadCloser: resp.Body, slot: slot}
	}
	return resp, nil
}

func isSafe(method string) bool {
	switch method {
	case "", http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodTrace:
		return true
	}
	return false
}

func isDialError(err error) bool {
	failure, ok := errors.AsType[*net.OpError](err)
	return ok && failure.Op == "dial"
}

func isGRPC(req *http.Request) bool {
	types := req.Header["Content-Type"]
	return len(types) > 0 && (types[0] == "application/grpc" || strings.HasPrefix(types[0], "application/grpc+"))
}

// A requestBody outlives an attempt that never read it. It closes its source only
// once the attempt has both closed it and succeeded.
type requestBody struct {
	source          io.ReadCloser
	touched, closed atomic.Bool
	votes           atomic.Int32
}

func (b *requestBody) Read(p []byte) (int, error) {
	b.touched.Store(true)
	return b.source.Read(p)
}

func (b *requestBody) Close() error {
	if !b.closed.Swap(true) {
		b.handOver()
	}
	return nil
}

func (b *requestBody) handOver() {
	if b != nil && b.votes.Add(1) == 2 {
		_ = b.source.Close() // it was only read
	}
}

// A responseBody holds its slot until it is closed.
type responseBody struct {
	io.ReadCloser
	slot   slot
	closed atomic.Bool
}

func (b *responseBody) Close() error {
	if !b.closed.Swap(true) {
		b.slot.release()
	}
	return b.ReadCloser.Close()
}

// A tunnel is the body of a response that switched protocols.
type tunnel struct {
	responseBody
	io.Writer
}

// CloseWrite lets one direction end while the other goes on.
func (t *tunnel) CloseWrite() error {
	if conn, ok := t.Writer.(interface{ CloseWrite() error }); ok {
		return conn.CloseWrite()
	}
	return http.ErrNotSupported
}
