package growthbench

import (
	"fmt"
	"path/filepath"

	"github.com/parquet-go/parquet-go"

	"github.com/hashloom/hashloom/bench/harness"
	"github.com/hashloom/hashloom/geohash"
	"github.com/hashloom/hashloom/internal/view"
)

func writeNodes(dir folder, n int) {
	line := func(i int) string { return fmt.Sprintf("%s %d zone=%s", node(i).Name, node(i).Weight, node(i).Zone) }
	dir.lines("nodes", "", n, line)
	dir.lines("more", "", n+1, line)
}

// writeKeys draws n times from n keys, so about a third are repeats.
func writeKeys(dir folder, n int) {
	writeNodes(dir, 50)
	drawn := func(i int) string { return key(int(scatter(^i) % uint64(n))) }
	dir.lines("keys", "", n, drawn)
	dir.lines("traffic.csv", "key,requests,bytes\n", n, func(i int) string { return fmt.Sprintf("%s,%d,%d", drawn(i), 1+i%7, scatter(i)>>50) })
}

func writeLogs(dir folder, n int) {
	dir.lines("old", view.String(logFile(n, false)), 0, nil)
	dir.lines("new", view.String(logFile(n, true)), 0, nil)
	dir.lines("patterns", "", 1000, pattern)
}

func pattern(i int) string { return "/" + key(i) + " " }

func writePatterns(dir folder, n int) {
	dir.lines("log", view.String(logFile(min(1000*n, 50e6), false)), 0, nil)
	dir.lines("patterns", "", n, pattern)
}

func writeDocuments(dir folder, n int) {
	texts := list(n+1, document)
	record := func(i int) string { return fmt.Sprintf(`{"id": %d, "text": %q}`, i, texts[i]) }
	dir.lines("documents.jsonl", "", n, record)
	dir.lines("numbered", "", n, func(i int) string { return fmt.Sprintf("%d\tline\t%s", i, record(i)) })
	type row struct {
		ID   int64  `parquet:"id"`
		Text string `parquet:"text,zstd"`
	}
	harness.Check(parquet.WriteFile(filepath.Join(string(dir), "documents.parquet"), list(n, func(i int) row { return row{int64(i), texts[i]} })))
	dir.lines("one.jsonl", `{"id": "new", "text": "`+document(5*n+1)+`"}`, 0, nil)
	dir.lines("documents.csv", "id,text\n", n, func(i int) string { return fmt.Sprintf("%d,%q", i, texts[i]) })
}

func writePoints(dir folder, n int) {
	points := list(n, point)
	dir.lines("points.csv", "vehicle,lat,lon\n", n, func(i int) string { return fmt.Sprintf("%d,%.6f,%.6f", i/1000, points[i].Lat, points[i].Lon) })
	dir.lines("hashes", "", n, func(i int) string { return harness.Must(geohash.Encode(points[i].Lat, points[i].Lon, 9)) })
}

func person(i int) string { return "@" + word(uint64(i)) }

func writeGraphs(dir folder, n int) {
	writeNodes(dir, 4)
	dir.lines("edges", "", n, func(i int) string {
		from, to := edge(i)
		return person(from) + " " + person(to)
	})
	dir.lines("reads", "query,object\n", n, func(i int) string {
		from, to := edge(i)
		return fmt.Sprintf("%d,%s", from, person(to))
	})
	dir.lines("people", "", n, func(i int) string { return person(int(scatter(i) % uint64(n/10))) })
}
