package server

import (
	"context"
	"net/http"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/hashloom/hashloom/cmd/hashloomd/internal/feed"
	"github.com/hashloom/hashloom/cmd/hashloomd/internal/serving"
	"github.com/hashloom/hashloom/cmd/hashloomd/internal/store"
)

type metrics struct {
	handler           http.Handler
	requests, changes *prometheus.CounterVec
}

func newMetrics(s *store.Store, hub *feed.Hub) *metrics {
	m := &metrics{
		requests: serving.Counters("hashloomd_requests_total", "Finished requests.", "route", "code"),
		changes:  serving.Counters("hashloomd_changes_total", "Changes to tables that this daemon saw.", "what"),
	}
	m.handler = serving.Metrics(m.requests, m.changes, stateCollector{s, hub})
	return m
}

func (m *metrics) count(route string, status int) {
	m.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
}

var (
	readyMetric    = prometheus.NewDesc("hashloomd_ready", "1 if the daemon's view of the store is current.", nil, nil)
	versionMetric  = prometheus.NewDesc("hashloomd_version", "The store's revision that the daemon has reached.", nil, nil)
	nodesMetric    = prometheus.NewDesc("hashloomd_table_nodes", "Nodes in a table, drained ones included.", []string{"table"}, nil)
	watchersMetric = prometheus.NewDesc("hashloomd_watchers", "Open watches.", nil, nil)
	droppedMetric  = prometheus.NewDesc("hashloomd_watchers_dropped_total", "Watches ended for falling behind.", nil, nil)
)

type stateCollector struct {
	store *store.Store
	hub   *feed.Hub
}

func (stateCollector) Describe(out chan<- *prometheus.Desc) {
	for _, metric := range []*prometheus.Desc{readyMetric, versionMetric, nodesMetric, watchersMetric, droppedMetric} {
		out <- metric
	}
}

func (c stateCollector) Collect(out chan<- prometheus.Metric) {
	gauge := func(metric *prometheus.Desc, value int, labels ...string) {
		out <- prometheus.MustNewConstMetric(metric, prometheus.GaugeValue, float64(value), labels...)
	}
	watchers, dropped := c.hub.Counts()
	gauge(watchersMetric, watchers)
	out <- prometheus.MustNewConstMetric(droppedMetric, prometheus.CounterValue, float64(dropped))
	if c.store.Ready() != nil {
		gauge(readyMetric, 0)
		return
	}
	gauge(readyMetric, 1)
	if session, err := c.store.Session(context.Background()); err == nil {
		listing := session.Tables()
		gauge(versionMetric, int(listing.Version))
		for _, table := range listing.Tables {
			gauge(nodesMetric, table.Nodes, table.Name)
		}
	}
}
