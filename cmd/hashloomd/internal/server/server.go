// Package server is hashloomd's HTTP API and status page.
package server

import (
	"context"
	"crypto/tls"
	_ "embed"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"k8s.io/utils/lru"

	"github.com/hashloom/hashloom/cluster/api"
	"github.com/hashloom/hashloom/cmd/hashloomd/internal/etcd"
	"github.com/hashloom/hashloom/cmd/hashloomd/internal/feed"
	"github.com/hashloom/hashloom/cmd/hashloomd/internal/serving"
	"github.com/hashloom/hashloom/cmd/hashloomd/internal/store"
)

const (
	// Leases run while a daemon stops, so it must not linger.
	shutdownPatience = 300 * time.Millisecond
	transferTimeout  = 30 * time.Second
	builtTables      = 16 // kept for locate and status
)

//go:embed openapi.yaml
var openAPI []byte

// Config describes a daemon.
type Config struct {
	Dial   etcd.Dialer
	Prefix string
	Token  string      // none is asked for if empty
	TLS    *tls.Config // nil for plain HTTP
	Log    *slog.Logger
}

type server struct {
	store    *store.Store
	hub      feed.Hub
	built    *lru.Cache
	history  history
	metrics  *metrics
	stopping <-chan struct{}
}

// Serve runs a daemon until ctx ends.
func Serve(ctx context.Context, listener net.Listener, config Config) error {
	s := &server{built: lru.New(builtTables), stopping: ctx.Done()}
	s.store = store.New(store.Config{Dial: config.Dial, Prefix: config.Prefix, Log: config.Log, OnEvent: func(event store.Event) {
		s.history.add(event)
		s.metrics.changes.WithLabelValues(string(event.What)).Inc()
		config.Log.Info(string(event.What), "table", event.Table, "node", event.Node, "version", event.Version)
	}})
	s.metrics = newMetrics(s.store, &s.hub)

	// The store outlasts the requests that are in flight.
	var storing sync.WaitGroup
	defer storing.Wait()
	storeCtx, stopStore := context.WithCancel(context.WithoutCancel(ctx))
	defer stopStore()
	storing.Go(func() { s.store.Run(storeCtx) })

	web := serving.New(guard{loopback: isLoopback(listener.Addr()), token: config.Token, next: s.routes()}, config.Log)
	web.TLSConfig, web.ReadTimeout, web.WriteTimeout = config.TLS, transferTimeout, transferTimeout
	return serving.Run(ctx, web, listener, shutdownPatience)
}

func (s *server) routes() http.Handler {
	const table, member = "/v1/tables/{table}", "/v1/tables/{table}/members/{name}"
	mux := http.NewServeMux()
	for pattern, handle := range map[string]handler{
		"GET /v1/tables":             reply(listTables),
		"GET " + table:               reply(getTable),
		"PUT " + table:               accept(configure),
		"DELETE " + table:            reply(deleteTable),
		"GET " + table + "/watch":    s.watch,
		"GET " + table + "/locate":   reply(s.locate),
		"POST " + table + "/preview": accept(s.preview),
		"GET " + table + "/members":  reply(s.status),
		"POST " + table + "/members": accept(join),
		"PUT " + member:              accept(pin),
		"PATCH " + member:            accept(override),
		"DELETE " + member:           reply(leave),
		"POST " + member + "/renew":  accept(renew),
		"GET /{$}":                   s.page,
		"GET /tables/{table}":        s.page,
	} {
		mux.Handle(pattern, s.withSession(handle))
	}
	mux.HandleFunc("GET "+readyPath, func(w http.ResponseWriter, _ *http.Request) {
		// The cause would tell anyone, without a token, about etcd.
		if s.store.Ready() != nil {
			http.Error(w, "no current view of the store", http.StatusServiceUnavailable)
			return
		}
		_, _ = w.Write([]byte("ready\n"))
	})
	mux.Handle("GET /metrics", s.metrics.handler)
	mux.HandleFunc("GET /openapi.yaml", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/yaml")
		_, _ = w.Write(openAPI)
	})
	return mux
}

// withSession gives a handler the store, and reports its error.
func (s *server) withSession(handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		status := http.StatusOK
		if err := s.serve(w, r, handle); err != nil {
			status = writeError(w, err)
		}
		s.metrics.count(r.Pattern, status)
	}
}

func (s *server) serve(w http.ResponseWriter, r *http.Request, handle handler) error {
	c := call{Request: r, table: r.PathValue("table"), name: r.PathValue("name")}
	if c.table != "" {
		if err := api.CheckTableName(c.table); err != nil {
			return err
		}
	}
	var cancel context.CancelFunc
	c.ctx, cancel = context.WithTimeout(r.Context(), requestTimeout)
	defer cancel()
	var err error
	if c.session, err = s.store.Session(c.ctx); err != nil {
		return err
	}
	defer context.AfterFunc(c.session.Context(), cancel)()
	return handle(w, c)
}
