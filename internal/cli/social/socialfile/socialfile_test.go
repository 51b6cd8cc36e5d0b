package socialfile_test

import (
	"maps"
	"testing"

	"github.com/hashloom/hashloom/internal/cli/social/socialfile"
	"github.com/hashloom/hashloom/internal/testenv"
)

func TestWorkloads(t *testing.T) {
	for _, c := range []struct {
		format, text   string
		objects, links int
	}{
		{"edges", "# note\r\n1 2\r\n2\t1\r\n\r\n2  2\r\n2 90 # why\r\n", 3, 2},
		{"edges", "id_1,id_2\n0,1\n1,2\n", 3, 2},
		{"edges", "Export\n\nWeight;Target;Source\n5;\"Lee; Ann\";Bob\n;;\n1;Bob;Cat\n", 3, 2},
		{"edges", "user1 user2\nuser2 user3\n", 3, 2},
		{"edges", "auth|1 auth|2\nauth|2 auth|3\nalone\n", 4, 2},
		{"edges", "Ann Lee\tBob\nBob\t#tag\n", 3, 2},
		{"edges", "3 \n4\n0\t1\n1\t0\n1\t2\n2\t1\n", 3, 2},
		{"metis", "% first\n4 2\n2\n% within\n1\t3\n2\n\n# last\n", 4, 2},
		{"metis", "2 1\n2 2\n1 1", 2, 1},
		{"metis", "4 2\n2\n3\n4\n1\n", 4, 4},
		{"metis", "2 1 011\n5 2 123456789\n6 1 123456789\n", 2, 1},
		{"hmetis", "2 4 11\n7 1 2 \n1 2 3\n1\n2\n3\n4\n", 4, 2},
		{"pairs", "query,object\nq1,a\nq2,a\nq1,b\n", 2, 2},
		{"queries", "a b c\nd\n\nb d\n", 4, 3},
	} {
		w, err := socialfile.Reader{Format: c.format}.Read(t.Context(), testenv.File(t, "input", c.text))
		testenv.OK(t, err)
		links := w.Edges()
		if links == 0 {
			links = w.Queries()
		}
		testenv.Equal(t, c.text, [2]int{w.Objects(), links}, [2]int{c.objects, c.links})
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range [][3]string{
		{"a.graph", "3 5\n2\n3\n\n", "the header says 5 edges, but the file has 2"},
		{"a.graph", "3 4\n2\n1 3\n2\n", "the header says 4 edges, but the file has 2"},
		{"a.graph", "2 1\n2\n0\n", "a.graph:3: there is no vertex 0"},
		{"a.graph", "3 1\n2\n1\n", "says 3 vertices, but the file has lines for 2"},
		{"a.graph", "2 1\n2\n1.5\n", `"1.5" is not a whole number`},
		{"a.hgr", "4 5\n2 3 4\n1 3\n1 2 4\n1 3\n", "looks like a METIS graph"},
		{"a.hgr", "3 3\n1 2 3\n", "says 3 hyperedges, but the file has 1"},
		{"a.txt", "3\n9\n0 1\n1 2\n", "say 3 vertices and 9 edges"},
		{"a.txt", "a b c d\n", "--format queries"},
		{"a.csv", "query,object\nq,a\n", "--format pairs"},
		{"a.csv", "from,to\n\"a\nb\",c\n", "a quote is not closed"},
		{"a.csv", "from,to,weight\na,b,2\nTotal,,2\n", "an edge needs two ids"},
		{"a.csv", "from,to\n#go,ann\n", "a.csv:2: the line could be a comment or a row"},
		{"a.csv", "from,to\n", "there are no objects"},
		{"a.txt", "# nothing\n", "there are no objects"},
	} {
		_, err := socialfile.Reader{}.Read(t.Context(), testenv.File(t, c[0], c[1]))
		testenv.ErrorHas(t, err, c[2])
	}
}

func TestAssignmentKeepsOddKeys(t *testing.T) {
	a := testenv.Must(socialfile.ReadAssignment(testenv.File(t, "groups", "# note\n#tag\t1\n\"a\", b\t0\n007\t2\n7\t3\n")))
	testenv.Equal(t, "groups", maps.Collect(a.All()), map[string]int{"#tag": 1, `"a", b`: 0, "007": 2, "7": 3})
}

func TestLoads(t *testing.T) {
	loads := testenv.Must(socialfile.ReadLoads([]string{
		testenv.File(t, "first", "Time;Group;CPU;Disk;Cost\n2;1;2,5;20;7\n1;1;1;10;6\n"), testenv.File(t, "second", "disk,cpu,group,remark\n30,3,1,hot\n")}))
	testenv.Equal(t, "history", loads.Groups[1].History, [][]float64{{1, 10}, {2.5, 20}, {3, 30}})
	testenv.Equal(t, "cost", loads.Groups[1].MoveCost, 7)
}

func TestLoadsAsSpreadsheetsWriteThem(t *testing.T) {
	for _, text := range []string{
		"group,cpu,disk\n0,\"1,234.5\",\"1,200\"\n", "group;cpu;disk\n0;1.234,5;1200\n", "0;1 234,5;1 200\n0;1234,5;1200\n", "0\t1234.500\t1.2e3\n",
	} {
		loads, err := socialfile.ReadLoads([]string{testenv.File(t, "loads", text)})
		testenv.OK(t, err)
		testenv.Equal(t, text, loads.Groups[0].History[0], []float64{1234.5, 1200})
	}
	_, err := socialfile.ReadLoads([]string{testenv.File(t, "loads", "group;cpu\n0;1.500\n")})
	testenv.ErrorHas(t, err, `loads:2: cpu: "1.500" could be 1500`)
}

func FuzzReaders(f *testing.F) {
	for _, seed := range []string{"2 1 11\n1 2 3\n1 1 3\n", "source,target\n\"a\",b,2\n", "group\tcpu\n0\t1\n", "a\nb c\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		path := testenv.File(t, "input", text)
		for _, format := range socialfile.Formats {
			if w, err := (socialfile.Reader{Format: format}).Read(t.Context(), path); err == nil {
				testenv.Equal(t, "the cut of one group", w.Score(w.Hashed(1)).Cut, 0)
			}
		}
		_, _ = socialfile.ReadAssignment(path)
		_, _ = socialfile.ReadOwners(path)
		_, _ = socialfile.ReadLoads([]string{path})
	})
}
