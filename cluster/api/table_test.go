package api_test

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/hashloom/hashloom/cluster/api"
	"github.com/hashloom/hashloom/internal/testenv"
	"github.com/hashloom/hashloom/placement"
)

func TestKnownDigest(t *testing.T) {
	const snapshot = `{"store":"s","version":7,"digest":"14912f8255fa79c2","ttl":5,"config":{"algorithm":"slots","slot_bits":18},` +
		`"nodes":[{"name":"a","weight":1,"zone":"east","addr":"192.0.2.1:7000","labels":{"disk":"ssd","os":"linux"}},{"name":"b","weight":2,"drained":true}]}`
	var table api.Table
	testenv.OK(t, json.Unmarshal([]byte(snapshot), &table))
	verified, err := table.Verified()
	testenv.OK(t, err)
	testenv.Equal(t, "JSON", string(testenv.Must(json.Marshal(verified))), snapshot)

	table.Config.SlotBits++
	_, err = table.Verified()
	testenv.ErrorHas(t, err, "digest")
}

func TestEditsMatchAMap(t *testing.T) {
	names, texts := rapid.StringMatching(`[a-e]{1,2}`), rapid.SampledFrom([]string{"", "x", "xx"})
	nodes := rapid.Custom(func(t *rapid.T) placement.Node {
		return placement.Node{
			Name: names.Draw(t, "name"), Weight: rapid.IntRange(1, 2).Draw(t, "weight"), Drained: rapid.Bool().Draw(t, "drained"),
			Zone: texts.Draw(t, "zone"), Addr: texts.Draw(t, "addr"), Labels: rapid.MapOfN(texts, texts, 0, 2).Draw(t, "labels"),
		}
	})
	testenv.Check(t, func(t *rapid.T) {
		var table api.Table
		model := map[string]placement.Node{}
		for range 10 {
			edit := api.Edit{
				Config: rapid.SampledFrom([]*placement.Config{nil, {VNodes: 1}, {VNodes: 2}}).Draw(t, "config"),
				Set:    rapid.SliceOfN(nodes, 0, 4).Draw(t, "set"), Remove: rapid.SliceOfN(names, 0, 4).Draw(t, "remove"),
			}
			maps.DeleteFunc(model, func(name string, _ placement.Node) bool { return slices.Contains(edit.Remove, name) })
			for _, node := range edit.Set {
				model[node.Name] = node
			}
			next := table.Apply(edit)
			testenv.Equal(t, "count", len(next.Nodes), len(model))
			for i, name := range slices.Sorted(maps.Keys(model)) {
				testenv.Equal(t, "node", next.Nodes[i], model[name])
			}
			testenv.Must(next.Verified()) // the digest does not depend on the way there

			smallest := table.EditTo(next)
			testenv.Must(table.Follow(api.Delta{Stamp: next.Stamp, Edit: smallest}))
			testenv.Equal(t, "equal digests", next.Digest == table.Digest, smallest.Config == nil && len(smallest.Set)+len(smallest.Remove) == 0)
			table = next
		}
	})
}
