package socialhash_test

import (
	"bytes"
	"errors"
	"os"
	"strconv"
	"testing"

	"github.com/hashloom/hashloom/internal/testenv"
	"github.com/hashloom/hashloom/placement"
	"github.com/hashloom/hashloom/socialhash"
)

var tableNodes = []placement.Node{
	{Name: "a", Weight: 1},
	{Name: "b", Weight: 2, Zone: "east", Addr: "192.0.2.2:6379", Labels: map[string]string{"cpu": "8"}},
}

// tableFile has user:i in group groups-1-i%groups, and even groups on a.
func tableFile(keys, groups int) []byte {
	a, owners := new(socialhash.Assignment), make([]string, groups)
	for i := range keys {
		testenv.Must(0, a.Add("user:"+strconv.Itoa(i), groups-1-i%groups))
	}
	for g := range owners {
		owners[g] = tableNodes[g%2].Name
	}
	var file bytes.Buffer
	testenv.Must(testenv.Must(socialhash.NewTable(a, tableNodes, owners)).WriteTo(&file))
	return file.Bytes()
}

func checkTable(t *testing.T, path string, keys, groups int) {
	t.Helper()
	table := testenv.Must(socialhash.Open(path))
	names, nodes := make([]string, 2*keys), make([]*placement.Node, 2*keys)
	for i := range names {
		names[i] = "user:" + strconv.Itoa(i)
	}
	table.LocateBatch(names, nodes)
	for i, key := range names {
		want := groups - 1 - i%groups
		if i >= keys {
			want = socialhash.HashedGroup(key, groups)
		}
		if group, known := table.Group(key); group != want || known != (i < keys) || table.Locate(key) != nodes[i] {
			t.Fatalf("%s: group %d, known %v; want group %d", key, group, known, want)
		}
		testenv.Equal(t, "node", *nodes[i], tableNodes[want%2])
	}
	key := []byte(names[0])
	testenv.NoAllocs(t, "a lookup", func() { table.LocateBytes(key); table.Locate("unknown"); table.LocateBatch(names[:2], nodes) })
	testenv.OK(t, table.Close())
}

func TestTable(t *testing.T) {
	for _, size := range [][2]int{{1, 1}, {5000, 256}, {5000, 257}, {100, 70_000}} {
		checkTable(t, testenv.File(t, "table", string(tableFile(size[0], size[1]))), size[0], size[1])
	}
}

func TestKnownTable(t *testing.T) {
	const path = "testdata/format-1.social"
	checkTable(t, path, 40, 5)
	testenv.Equal(t, "bytes", tableFile(40, 5), testenv.Must(os.ReadFile(path)))
}

func TestKnownHashedGroups(t *testing.T) {
	var got []int
	for _, key := range []string{"", "a", "user:17"} {
		got = append(got, socialhash.HashedGroup(key, 7), socialhash.HashedGroup(key, socialhash.MaxGroups))
	}
	testenv.Equal(t, "groups", got, []int{3, 704733, 3, 787254, 0, 305733})
}

func TestDamagedTable(t *testing.T) {
	file := tableFile(40, 5)
	flipped := bytes.Clone(file)
	flipped[200] ^= 1
	for _, damaged := range [][]byte{flipped, file[:len(file)-1]} {
		_, err := socialhash.Open(testenv.File(t, "table", string(damaged)))
		testenv.Equal(t, "ErrDamaged", errors.Is(err, socialhash.ErrDamaged), true)
	}
}
