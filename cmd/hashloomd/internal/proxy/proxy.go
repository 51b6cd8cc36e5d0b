// Package proxy is a reverse proxy that routes by key.
package proxy

import (
	"errors"
	"log/slog"
	"net/http"
	"net/http/httputil"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/hashloom/hashloom/cluster"
	"github.com/hashloom/hashloom/cmd/hashloomd/internal/serving"
	"github.com/hashloom/hashloom/placement"
)

const bufferSize = 32 << 10

// Config describes a proxy.
type Config struct {
	Source       *Source
	Key          Key
	BoundedLoads *placement.BalancerConfig
	Log          *slog.Logger
}

// A Proxy passes each request to the node that owns its key.
type Proxy struct {
	config      Config
	reverse     httputil.ReverseProxy
	responses   *prometheus.CounterVec
	byClass     [10]prometheus.Counter
	lastWarning atomic.Int64 // the second
}

// New returns a proxy.
func New(config Config) (*Proxy, error) {
	transport, err := cluster.NewTransport(cluster.TransportConfig{
		Table: config.Source.Table, Key: config.Key, BoundedLoads: config.BoundedLoads, Failover: true,
	})
	if err != nil {
		return nil, err
	}
	p := &Proxy{config: config, responses: serving.Counters("hashloomd_proxy_responses_total", "Responses by class of status.", "code")}
	for class := range p.byClass {
		p.byClass[class] = p.responses.WithLabelValues(strconv.Itoa(max(1, min(class, 5))) + "xx")
	}
	p.reverse = httputil.ReverseProxy{
		Transport: transport,
		Rewrite: func(r *httputil.ProxyRequest) {
			// ReverseProxy drops what Go cannot parse, such as a semicolon; the node may need it.
			r.Out.URL.Scheme, r.Out.URL.RawQuery = "http", r.In.URL.RawQuery
			r.SetXForwarded()
		},
		ModifyResponse: func(resp *http.Response) error {
			p.byClass[resp.StatusCode/100].Inc()
			return nil
		},
		ErrorHandler: p.fail,
		ErrorLog:     slog.NewLogLogger(config.Log.Handler(), slog.LevelWarn),
		BufferPool:   new(bufferPool),
	}
	return p, nil
}

// Server returns a server that speaks HTTP/1 and, for gRPC, HTTP/2 without TLS.
func (p *Proxy) Server() *http.Server {
	server := serving.New(p, p.config.Log)
	server.Protocols = new(http.Protocols)
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetUnencryptedHTTP2(true)
	return server
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.ContentLength != 0 {
		// Or the first bytes of the response would cut the request's body short.
		_ = http.NewResponseController(w).EnableFullDuplex() // both protocols support it
	}
	p.reverse.ServeHTTP(w, r)
}

func (p *Proxy) fail(w http.ResponseWriter, r *http.Request, err error) {
	status, message := http.StatusBadGateway, "no node answered"
	if errors.Is(err, cluster.ErrNoTable) {
		status, message = http.StatusServiceUnavailable, "there are no nodes yet"
	}
	http.Error(w, message, status)
	if r.Context().Err() != nil { // the client has gone
		return
	}
	p.byClass[5].Inc()
	if now := time.Now().Unix(); p.lastWarning.Swap(now) != now {
		p.config.Log.Warn("a request failed", "error", err)
	}
}

// Admin serves /readyz and /metrics.
func (p *Proxy) Admin() http.Handler {
	source := p.config.Source
	mux := http.NewServeMux()
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if source.Table() == nil {
			http.Error(w, "there are no nodes yet", http.StatusServiceUnavailable)
		}
	})
	mux.Handle("GET /metrics", serving.Metrics(p.responses,
		serving.Gauge("hashloomd_proxy_table_age_seconds", "Time since the table in use was last confirmed.", func() float64 {
			return source.Age().Seconds()
		}),
		serving.Gauge("hashloomd_proxy_nodes", "Nodes in the table in use.", func() float64 {
			if table := source.Table(); table != nil {
				return float64(table.Len())
			}
			return 0
		})))
	return mux
}

// A bufferPool holds arrays, which unlike slices go in without an allocation.
type bufferPool struct{ arrays sync.Pool }

func (p *bufferPool) Get() []byte {
	if array, ok := p.arrays.Get().(*[bufferSize]byte); ok {
		return array[:]
	}
	return make([]byte, bufferSize)
}

func (p *bufferPool) Put(buffer []byte) { p.arrays.Put((*[bufferSize]byte)(buffer)) }
