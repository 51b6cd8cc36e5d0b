package server

import (
	"cmp"
	"net/http"
	"net/url"
	"strconv"

	"github.com/hashloom/hashloom/cluster/api"
	"github.com/hashloom/hashloom/cmd/hashloomd/internal/store"
	"github.com/hashloom/hashloom/placement"
)

func listTables(c call) (api.Listing, error) {
	err := c.session.Sync(c.ctx)
	return c.session.Tables(), err
}

func getTable(c call) (api.Table, error) {
	reset, err := c.catchUp()
	if err != nil {
		return api.Table{}, err
	}
	table, err := c.session.Table(c.table)
	table.Reset = reset
	return table, err
}

func configure(c call, config placement.Config) (api.Receipt, error) {
	return c.session.Configure(c.ctx, c.table, config)
}

func deleteTable(c call) (api.Receipt, error) { return c.session.Delete(c.ctx, c.table) }

func join(c call, claim api.Claim) (api.Grant, error) { return c.session.Join(c.ctx, c.table, claim) }

func renew(c call, renewal api.Renewal) (api.Grant, error) {
	return c.session.Renew(c.ctx, c.table, c.name, renewal.Lease)
}

func leave(c call) (api.Receipt, error) {
	// A query that cannot be read must not turn a leave into a removal.
	if c.URL.RawQuery != "" {
		return c.session.Leave(c.ctx, c.table, c.name, c.URL.Query().Get("lease"))
	}
	return c.session.Remove(c.ctx, c.table, c.name)
}

func pin(c call, node placement.Node) (api.Receipt, error) {
	if node.Name = cmp.Or(node.Name, c.name); node.Name != c.name {
		return api.Receipt{}, api.Errorf(http.StatusBadRequest, "the path names %.80q, and the body %.80q", c.name, node.Name)
	}
	return c.session.Pin(c.ctx, c.table, node)
}

func override(c call, change api.Override) (api.Receipt, error) {
	return c.session.Override(c.ctx, c.table, c.name, change)
}

// build returns the table for lookups, whose nodes are in the same order.
func (s *server) build(table api.Table) (*placement.Table, error) {
	if built, found := s.built.Get(table.Digest); found {
		return built.(*placement.Table), nil
	}
	built, err := table.Build()
	if err != nil {
		return nil, api.Errorf(http.StatusConflict, "%v", err)
	}
	s.built.Add(table.Digest, built)
	return built, nil
}

func (s *server) status(c call) (api.Status, error) {
	if err := c.session.Sync(c.ctx); err != nil {
		return api.Status{}, err
	}
	table, members, err := c.session.Members(c.table)
	if err != nil {
		return api.Status{}, err
	}
	status := api.Status{Stamp: table.Stamp, Config: table.Config, Nodes: members}
	if built, problem := s.build(table); problem != nil {
		status.Problem = problem.Error()
	} else {
		for node, share := range built.Shares() {
			at, _ := table.Find(node.Name)
			members[at].Share = share
		}
	}
	return status, nil
}

func (s *server) locate(c call) (api.Locations, error) {
	query, err := url.ParseQuery(c.URL.RawQuery)
	if err != nil {
		return api.Locations{}, api.Errorf(http.StatusBadRequest, "reading the query: %.200v", err)
	}
	keys := query["key"]
	if len(keys) == 0 || len(keys) > api.MaxKeys {
		return api.Locations{}, api.Errorf(http.StatusBadRequest, "give 1 to %d keys, as ?key=A&key=B", api.MaxKeys)
	}
	replicas, err := strconv.Atoi(cmp.Or(query.Get("replicas"), "1"))
	if err != nil || replicas < 1 || replicas > api.MaxReplicas {
		return api.Locations{}, api.Errorf(http.StatusBadRequest, "replicas must be from 1 to %d", api.MaxReplicas)
	}
	table, err := getTable(c)
	if err != nil {
		return api.Locations{}, err
	}
	built, err := s.build(table)
	if err != nil {
		return api.Locations{}, err
	}
	locations := api.Locations{Stamp: table.Stamp, Reset: table.Reset}
	for _, key := range keys {
		nodes := []*placement.Node{built.Locate(key)}
		if replicas > 1 {
			nodes = built.Replicas(nil, key, replicas)
		}
		locations.Keys = append(locations.Keys, api.Location{Key: key, Nodes: nodes})
	}
	return locations, nil
}

func (s *server) preview(c call, edit api.Edit) (api.Preview, error) {
	table, err := getTable(c)
	if err != nil {
		return api.Preview{}, err
	}
	for _, name := range edit.Remove {
		if _, found := table.Find(name); !found {
			return api.Preview{}, api.Errorf(http.StatusBadRequest, "table %q has no node %.80q", c.table, name)
		}
	}
	edited := table.Apply(edit)
	if len(edited.Nodes) > api.MaxMembers {
		return api.Preview{}, api.Errorf(http.StatusBadRequest, "that is above the limit of %d members", api.MaxMembers)
	}
	if err := store.CheckAlgorithm(edited.Config.Algorithm); err != nil {
		return api.Preview{}, err
	}
	from, err := s.build(table)
	if err != nil {
		return api.Preview{}, err
	}
	to, err := edited.Build()
	if err != nil {
		return api.Preview{}, api.Invalid(err)
	}
	plan, err := placement.NewPlan(c.ctx, from, to, placement.PlanConfig{})
	if err != nil {
		return api.Preview{}, err
	}
	preview := api.Preview{Stamp: table.Stamp, Moved: plan.Moved, Minimum: plan.Minimum, Transfers: []api.Transfer{}}
	for _, t := range plan.Transfers {
		preview.Transfers = append(preview.Transfers, api.Transfer{From: t.From, To: t.To, Share: t.Share})
	}
	return preview, nil
}
