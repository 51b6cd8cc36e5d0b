package placement_test

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hashloom/hashloom/internal/testenv"
	"github.com/hashloom/hashloom/placement"
)

type tables = map[string]*placement.Table

const formatOneFile = "testdata/catalog-format-1.json"

func TestKnownCatalogFormat1(t *testing.T) {
	var catalog placement.Catalog
	testenv.OK(t, catalog.Load(formatOneFile))
	testenv.Equal(t, "version", catalog.Version(), 42)
	got := map[string]string{}
	for name, table := range catalog.Snapshot().Tables() {
		got[name] = strings.Join(owners(table, keys(24)), "")
	}
	testenv.Equal(t, "owners", got, map[string]string{
		"carts": "bbbbabbbbbbaabbbbbbbbbbb", "edge": "yyxyyxxyyyyyxyxyyxyxxxyy", "sessions": "qqqqpqqqpppppqqpqqqqppqp",
	})
	carts, _ := catalog.Table("carts")
	testenv.Equal(t, "nodes", slices.Collect(carts.Nodes()), []placement.Node{
		{Name: "a", Weight: 1, Zone: "east", Addr: "192.0.2.1:7000", Labels: map[string]string{"disk": "ssd"}},
		{Name: "b", Weight: 3, Zone: "west"},
		{Name: "c", Weight: 2, Drained: true},
	})
}

func TestCatalogSurvivesSaving(t *testing.T) {
	saved := tables{"again": build("", fleet(5))}
	for _, algorithm := range placement.Algorithms() {
		saved[string(algorithm)] = build(algorithm, fleet(5))
	}
	var catalog, loaded placement.Catalog
	path := filepath.Join(t.TempDir(), "catalog.json")
	testenv.OK(t, errors.Join(catalog.Swap(1<<63+1, saved), catalog.Save(path), loaded.Load(path)))
	got := maps.Collect(loaded.Snapshot().Tables())
	testenv.Equal(t, "version", loaded.Version(), 1<<63+1)
	testenv.Equal(t, "same tables", maps.EqualFunc(got, saved, (*placement.Table).Equal), true)
	testenv.Equal(t, "equal tables are shared", got["again"] == got["slots"], true)
}

func TestCatalogVersionsOnlyRise(t *testing.T) {
	var catalog placement.Catalog
	testenv.OK(t, catalog.Swap(5, tables{"t": build("", fleet(2))}))
	testenv.OK(t, catalog.Swap(5, tables{"t": build("", fleet(2))}))
	for _, version := range []uint64{4, 5} {
		err := catalog.Swap(version, tables{"t": build("", fleet(3))})
		testenv.Equal(t, "ErrStaleVersion", errors.Is(err, placement.ErrStaleVersion), true)
	}

	var group sync.WaitGroup
	for n := 6; n <= 30; n++ {
		group.Go(func() {
			table := build("modulo", fleet(n))
			if err := catalog.Swap(uint64(n), tables{"t": table}); err != nil && !errors.Is(err, placement.ErrStaleVersion) {
				t.Error(err)
			}
			snapshot := catalog.Snapshot()
			if table, _ := snapshot.Table("t"); snapshot.Version() < uint64(n) || uint64(table.Len()) != snapshot.Version() {
				t.Errorf("after version %d came version %d, with %d nodes", n, snapshot.Version(), table.Len())
			}
		})
	}
	group.Wait()
}

func TestNodeWeightInJSON(t *testing.T) {
	var nodes []placement.Node
	testenv.OK(t, json.Unmarshal([]byte(`[{"name": "a"}, {"name": "b", "weight": 0}]`), &nodes))
	testenv.Equal(t, "nodes", nodes, []placement.Node{{Name: "a", Weight: 1}, {Name: "b", Weight: 1, Drained: true}})
	testenv.Equal(t, "JSON", string(testenv.Must(json.Marshal(placement.Node{Name: "a"}))), `{"name":"a","weight":1}`)
}

func TestBadCatalogChangesNothing(t *testing.T) {
	for text, want := range map[string]string{
		`{"format": 1, "version": 9, "tables": {"t": {"nodes": [{"name": "a"`: "unexpected end",
		`{"version": 9}`:              `there is no "format"`,
		`{"format": 2, "version": 9}`: "has format 2",
		`{"format": 1, "version": 9, "tables": {"t": {"nodes": []}}}`:                           `no nodes, in table "t"`,
		`{"format": 1, "version": 9, "tables": {"t": {"nodes": [{"name": "a", "wieght": 2}]}}}`: `unknown field "wieght"`,
	} {
		var catalog placement.Catalog
		testenv.ErrorHas(t, catalog.Load(testenv.File(t, "bad.json", text)), "bad.json", want)
		testenv.Equal(t, "version", catalog.Version(), 0)
	}
}

func FuzzCatalog(f *testing.F) {
	f.Add(testenv.Must(os.ReadFile(formatOneFile)))
	f.Fuzz(func(t *testing.T, data []byte) {
		var catalog placement.Catalog
		if catalog.UnmarshalJSON(data) == nil {
			// The same version is accepted only with the same tables.
			testenv.OK(t, catalog.UnmarshalJSON(testenv.Must(catalog.MarshalJSON())))
		}
	})
}
