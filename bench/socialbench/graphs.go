package socialbench

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode"

	"github.com/hashloom/hashloom/bench/harness"
	"github.com/hashloom/hashloom/internal/input"
)

// A graph has each edge once, the lower vertex first, in order.
type graph struct {
	name     string
	vertices int
	edges    []edge
}

// An edge has a vertex in each half.
type edge uint64

func newEdge(u, v int) edge { return edge(min(u, v))<<32 | edge(max(u, v)) }

func (e edge) ends() (u, v int) { return int(e >> 32), int(uint32(e)) }

func newGraph(name string, vertices int, edges []edge) graph {
	edges = slices.DeleteFunc(edges, func(e edge) bool { u, v := e.ends(); return u == v })
	slices.Sort(edges)
	return graph{name, vertices, slices.Compact(edges)}
}

// metis returns the text of a METIS file.
func (g graph) metis() []byte {
	rows := make([][]int32, g.vertices)
	for _, e := range g.edges {
		u, v := e.ends()
		rows[u], rows[v] = append(rows[u], int32(v)), append(rows[v], int32(u))
	}
	text := []byte(strconv.Itoa(g.vertices) + " " + strconv.Itoa(len(g.edges)) + "\n")
	for _, row := range rows {
		for _, v := range row {
			text = append(strconv.AppendInt(text, int64(v+1), 10), ' ')
		}
		text = append(text, '\n')
	}
	return text
}

// realFiles returns those in the folder HASHLOOM_GRAPHS that have one of the extensions.
func realFiles(extensions ...string) []string {
	dir := os.Getenv("HASHLOOM_GRAPHS")
	if dir == "" {
		return nil
	}
	var paths []string
	for _, entry := range harness.Must(os.ReadDir(dir)) {
		if slices.Contains(extensions, input.Ext(entry.Name())) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

func nameOf(path string) string { return strings.Split(filepath.Base(path), ".")[0] }

// readGraph takes the lines that are two numbers, and numbers vertices as they appear.
func readGraph(path string) graph {
	numbers := map[string]int{}
	number := func(id string) int {
		if _, known := numbers[id]; !known {
			numbers[id] = len(numbers)
		}
		return numbers[id]
	}
	var edges []edge
	harness.Check(input.With(path, func(file *input.File) error {
		return file.EachLine(func(line []byte, _ int) error {
			if ids := strings.Fields(strings.ReplaceAll(string(line), ",", " ")); len(ids) == 2 && unicode.IsDigit(rune(ids[0][0])) {
				edges = append(edges, newEdge(number(ids[0]), number(ids[1])))
			}
			return nil
		})
	}))
	return newGraph(nameOf(path), len(numbers), edges)
}

// communities generates a social graph. Degrees and the sizes of communities follow power
// laws, and a share of the edges leaves its community.
func communities(name string, vertices int, meanDegree, leaving float64) graph {
	random := rand.New(rand.NewPCG(uint64(vertices), 1))
	sums := make([]float64, vertices+1) // of the degrees
	for v := range vertices {
		sums[v+1] = sums[v] + min(5000, meanDegree/3*math.Pow(1-random.Float64(), -1/1.5))
	}
	pick := func(start, end int) int {
		at := sums[start] + random.Float64()*(sums[end]-sums[start])
		return min(end-1, start+sort.SearchFloat64s(sums[start+1:end+1], at))
	}
	ids := random.Perm(vertices)
	var edges []edge
	for start := 0; start < vertices; {
		end := min(vertices, start+int(1/(1.0/50-random.Float64()*(1.0/50-1.0/5000))))
		for v := start; v < end; v++ {
			for range int((sums[v+1]-sums[v])/2 + random.Float64()) {
				if random.Float64() < leaving {
					edges = append(edges, newEdge(ids[v], ids[pick(0, vertices)]))
				} else {
					edges = append(edges, newEdge(ids[v], ids[pick(start, end)]))
				}
			}
		}
		start = end
	}
	return newGraph(name, vertices, edges)
}

// triangles generates a graph in which each new vertex joins a popular one and then mostly
// its friends, after Holme and Kim.
func triangles(name string, vertices, links int) graph {
	random := rand.New(rand.NewPCG(uint64(vertices), 2))
	rows, edges := make([][]int, vertices), []edge{newEdge(0, 1)}
	rows[0], rows[1] = []int{1}, []int{0}
	for v := 2; v < vertices; v++ {
		host := -1
		for range links {
			u, other := edges[random.IntN(len(edges))].ends()
			if host >= 0 && random.Float64() < 0.9 {
				u = rows[host][random.IntN(len(rows[host]))]
			} else if host = u; random.IntN(2) == 0 {
				u, host = other, other
			}
			rows[u], rows[v], edges = append(rows[u], v), append(rows[v], u), append(edges, newEdge(u, v))
		}
	}
	return newGraph(name, vertices, edges)
}

// generatedLog returns an hMETIS file of queries that read a few objects near each other.
func generatedLog(objects int) []byte {
	random := rand.New(rand.NewPCG(uint64(objects), 3))
	ids := random.Perm(objects)
	text := []byte(strconv.Itoa(2*objects) + " " + strconv.Itoa(objects) + "\n")
	for range 2 * objects {
		centre := random.IntN(objects)
		for range 2 + random.IntN(6) {
			distance := int(min(10/(1-random.Float64()), 1e9) * random.NormFloat64())
			text = append(strconv.AppendInt(text, int64(ids[((centre+distance)%objects+objects)%objects]+1), 10), ' ')
		}
		text = append(text, '\n')
	}
	return text
}
