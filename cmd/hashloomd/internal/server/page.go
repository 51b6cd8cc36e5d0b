package server

import (
	_ "embed"
	"encoding/json"
	"html/template"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/hashloom/hashloom/cluster/api"
	"github.com/hashloom/hashloom/cmd/hashloomd/internal/store"
	"github.com/hashloom/hashloom/internal/cli/report"
)

const (
	keptChanges  = 1000
	shownChanges = 50
)

//go:embed page.html
var pageSource string

var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{"percent": report.Percent}).Parse(pageSource))
})

type pageData struct {
	Listing api.Listing
	// These are set on a table's own page.
	Name, Config string
	Status       api.Status
	LargestShare float64

	Changes []change
}

// page shows the list of tables, or the one that the path names.
func (s *server) page(w http.ResponseWriter, c call) (err error) {
	data := pageData{Name: c.table}
	if c.table == "" {
		data.Listing, err = listTables(c)
	} else {
		data.Status, err = s.status(c)
	}
	if err != nil {
		return err
	}
	for _, node := range data.Status.Nodes {
		data.LargestShare = max(data.LargestShare, node.Share)
	}
	config, err := json.Marshal(data.Status.Config)
	if err != nil {
		return err
	}
	data.Config, data.Changes = string(config), s.history.recent(c.table)
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'")
	_ = pageTemplate().Execute(w, data) // the client has gone
	return nil
}

type change struct {
	store.Event
	Time time.Time
}

// A history is the latest changes that this daemon saw.
type history struct {
	mu      sync.Mutex
	changes []change
}

func (h *history) add(event store.Event) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.changes = append(h.changes[max(0, len(h.changes)+1-keptChanges):], change{event, time.Now().UTC()})
}

// recent returns the changes to one table, or with "" to all, the newest first.
func (h *history) recent(table string) []change {
	h.mu.Lock()
	defer h.mu.Unlock()
	var recent []change
	for _, c := range slices.Backward(h.changes) {
		if len(recent) < shownChanges && (table == "" || c.Table == table) {
			recent = append(recent, c)
		}
	}
	return recent
}
