package nodefile_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/hashloom/hashloom/internal/nodefile"
	"github.com/hashloom/hashloom/internal/testenv"
	"github.com/hashloom/hashloom/placement"
)

func nodesIn(tb testing.TB, name, content string) ([]placement.Node, error) {
	tb.Helper()
	list, err := nodefile.Read(testenv.File(tb, name, content), placement.Twemproxy)
	if err != nil {
		return nil, err
	}
	table, err := list.Table(placement.Config{Algorithm: placement.Rendezvous})
	if err != nil {
		return nil, err
	}
	return slices.Collect(table.Nodes()), nil
}

func TestEveryFormOfANodeFile(t *testing.T) {
	want := []placement.Node{
		{Name: "a#1", Weight: 1},
		{Name: "b", Weight: 2, Zone: "z1", Addr: "h:1", Labels: map[string]string{"disk": "a=b"}},
		{Name: "c", Weight: 1, Drained: true},
	}
	for _, c := range [][2]string{
		{"nodes.txt", "# nodes\na#1\nb 2 zone=z1 addr=h:1 disk=a=b # big\n\nc 0"},
		{"nodes", "\ufeff  a#1\t1\r\nb\u00a0Zone=z1\tdisk=a=b ADDR=h:1 weight=2.0\r\nc drained=true\r\n"},
		{"nodes.csv", "name,weight,zone,addr,disk\na#1\n#old,1\nb,2,z1,h:1,a=b\nc,0,,,\n"},
		{"nodes.CSV", "Our nodes\n\nZone;Address;Node;disk;Weight\n;;a#1;;\nz1;h:1; b ;a=b;2\n;;c;;0\n;;;;\n"},
		{"saved-as.txt", "name\tweight\tzone\taddr\tdisk\tdrained\na#1\nb\t2\tz1\th:1\ta=b\tFALSE\nc\t\t\t\t\tTRUE\n"},
	} {
		nodes, err := nodesIn(t, c[0], c[1])
		testenv.OK(t, err)
		testenv.Equal(t, c[0], nodes, want)
	}
}

func TestErrorsNameFileAndLine(t *testing.T) {
	for content, want := range map[string]string{
		"# none\n":                       "nodes: no nodes",
		"a 0\nb 0\n":                     "nodes: no nodes to take keys: all are drained",
		"a\n\nb\na\n":                    `nodes:4: node "a": the name is listed twice`,
		"a -2":                           `nodes:1: node "a": weight -2 is negative`,
		"a\nb 5000000":                   `nodes:2: node "b": weight 5000000 is above the limit`,
		"a 1.5":                          `nodes:1: the weight of "a": "1.5" is not a whole number`,
		"a 1 east":                       `nodes:1: "east" is not of the form`,
		"a 1 weight=2":                   "nodes:1: weight is given twice",
		"a drained=maybe":                `nodes:1: drained: "maybe" is neither`,
		"a,1\nb,2\n":                     `nodes:1: "a,1" looks like a row of a table`,
		"a zone=east\nb zone=EAST":       `nodes:2: the zones "east" and "EAST" differ only`,
		"name,weight\na,1\nb,2\nTotal,3": `nodes:4: the row "Total" is the sum`,
		"a\rb\r":                         "CR alone",
		"name,weight\na,1\n,2\n":         `nodes:3: node "": the name is empty`,
		strings.Repeat("a\n", 70_000):    "nodes:65536: more than the limit of 65535 nodes",
	} {
		_, err := nodesIn(t, "nodes", content)
		testenv.ErrorHas(t, err, want)
	}
}

func FuzzRead(f *testing.F) {
	f.Add("a 2 zone=z # c\nb addr=x:1 k=v\n")
	f.Add("name;weight\na;2\n")
	f.Add("- 'h:1:2 alias'\n/s:1 b\n")
	f.Add(strings.Repeat("a", 40) + " h:1@2 master - 0 0 1 connected 0-9 [3->-x]\n")
	f.Fuzz(func(t *testing.T, content string) {
		if _, err := nodesIn(t, "nodes", content); err != nil {
			testenv.ErrorHas(t, err, "nodes:")
		}
	})
}
