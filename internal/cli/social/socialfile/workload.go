// Package socialfile reads graphs, access logs, assignments and loads, as
// docs/social-files.md specifies them.
package socialfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/hashloom/hashloom/internal/input"
	"github.com/hashloom/hashloom/socialhash"
)

// The formats of a workload.
const (
	Edges   = "edges"
	METIS   = "metis"
	Pairs   = "pairs"
	Queries = "queries"
	HMETIS  = "hmetis"
)

// Formats lists them.
var Formats = []string{Edges, METIS, Pairs, Queries, HMETIS}

// A Reader reads workloads. The zero value finds out what it can.
type Reader struct {
	Format     string
	Separator  byte
	Header     *bool  // whether the first record is one
	Unweighted bool   // whether to ignore the columns after the first two
	Weights    string // the path of the objects' weights
	// Note is told of lines that were taken as a header on a guess.
	Note func(format string, args ...any)
}

// A draft is a workload that has been read and not yet built.
type draft struct {
	*socialhash.Builder
	// check, if set, compares the result with the file's header.
	check func(*socialhash.Workload) error
}

// Read reads the file at path.
func (r Reader) Read(ctx context.Context, path string) (w *socialhash.Workload, err error) {
	format := cmp.Or(r.Format, map[string]string{".graph": METIS, ".hgr": HMETIS}[input.Ext(path)], Edges)
	err = input.With(path, func(file *input.File) error {
		var d draft
		switch format {
		case METIS:
			d, err = readMETIS(ctx, file)
		case HMETIS:
			d, err = readHMETIS(ctx, file)
		default:
			d, err = r.readRecords(file, format)
		}
		if err == nil && r.Weights != "" {
			err = readWeights(r.Weights, d.Builder)
		}
		if err != nil {
			return err
		}
		if w, err = d.Build(); err == nil && d.check != nil {
			err = d.check(w)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", file.Name, err)
		}
		return nil
	})
	return w, err
}

func (r Reader) readRecords(file *input.File, format string) (draft, error) {
	d := draft{Builder: new(socialhash.Builder)}
	records, err := file.Records(r.Separator, nil)
	if err != nil {
		return d, err
	}
	if r.Header != nil && *r.Header && len(records.Sample) > 0 {
		records.SetHeader(0)
	} else if r.Header == nil && format != Queries {
		r.guessHeader(file.Name, records)
	}
	switch format {
	case Queries:
		return d, readQueries(records, d.Builder)
	case Pairs:
		return d, r.readPairs(records, d.Builder)
	}
	if r.Format == "" && records.Column(queryNames[:4]...) >= 0 {
		return d, file.At(records.HeaderLine(), errors.New("the header is that of an access log; give --format pairs, or --format edges if it is a graph"))
	}
	d.check, err = r.readEdges(records, d.Builder)
	return d, err
}
