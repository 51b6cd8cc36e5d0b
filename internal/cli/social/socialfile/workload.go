package socialfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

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
	records, err := newRecords(file, r.Separator, nil)
	if err != nil {
		return d, err
	}
	if r.Header != nil && *r.Header && len(records.sample) > 0 {
		records.header, records.start = records.sample[0], records.sampleLines[0]+1
	} else if r.Header == nil && format != Queries {
		r.guessHeader(records)
	}
	switch format {
	case Queries:
		return d, readQueries(records, d.Builder)
	case Pairs:
		return d, r.readPairs(records, d.Builder)
	}
	if r.Format == "" && records.column(queryNames[:4]...) >= 0 {
		return d, file.At(records.start-1, errors.New("the header is that of an access log; give --format pairs, or --format edges if it is a graph"))
	}
	d.check, err = r.readEdges(records, d.Builder)
	return d, err
}

// What headers call their columns.
var (
	sourceNames = []string{"source", "src", "from", "fromnodeid", "sourceid", "fromid", "follower"}
	targetNames = []string{"target", "dst", "dest", "destination", "to", "tonodeid", "targetid", "toid", "followee", "followed"}
	queryNames  = []string{"query", "queryid", "request", "requestid", "session", "sessionid", "transaction", "order", "orderid"}
	objectNames = []string{"object", "objectid", "key", "item", "itemid", "product", "productid"}
	otherNames  = []string{"id", "node", "nodeid", "vertex", "user", "userid", "friend", "friendid", "nodea", "nodeb", "usera", "userb"}
	weightNames = []string{"weight", "weights", "count", "requests", "hits"}
	idNames     = slices.Concat(sourceNames, targetNames, queryNames, objectNames, otherNames)
)

func namesIDs(record []string) bool {
	named := 0
	for _, cell := range record {
		if slices.Contains(idNames, strings.TrimRight(plainName(cell), "012")) {
			named++
		}
	}
	return named >= 2
}

// guessHeader knows one by its names, or by being words above nothing but numbers.
func (r Reader) guessHeader(records *records) {
	sample := records.sample
	// In "user1 user2", "user2 user3" the first record is an edge like the rest.
	isUnique := func(record []string) bool {
		return (len(sample) > 1 || !strings.ContainsAny(record[0], "012")) && !slices.ContainsFunc(sample, func(other []string) bool {
			return !slices.Equal(other, record) && len(other) > 1 && slices.ContainsFunc(other[:2], func(id string) bool {
				stem := strings.TrimRight(id, "0123456789")
				return stem != "" && (stem == strings.TrimRight(record[0], "0123456789") || stem == strings.TrimRight(record[1], "0123456789"))
			})
		})
	}
	if records.findHeader(func(record []string) bool { return namesIDs(record) && isUnique(record) }) {
		if records.start-1 == records.sampleLines[0] {
			return
		}
	} else {
		isNumbers := func(record []string) bool { return isNumber(record[0]) && (len(record) == 1 || isNumber(record[1])) }
		first := slices.IndexFunc(sample, isNumbers)
		if first < 1 || first > maxTitle+1 || len(sample)-first < 2 || slices.ContainsFunc(sample[first-1], isNumber) ||
			slices.ContainsFunc(sample[first:], func(record []string) bool { return !isNumbers(record) && !slices.Equal(record, sample[first-1]) }) {
			return
		}
		records.header, records.start = sample[first-1], records.sampleLines[first-1]+1
	}
	if r.Note != nil {
		r.Note("%s: took everything up to line %d as a header; --header=false reads it as data", records.file.Name, records.start-1)
	}
}

// A layout is where a record has its two ids and its weight.
type layout struct{ first, second, weight, most int }

func (r Reader) layout(records *records, firstNames, secondNames []string) layout {
	l := layout{first: 0, second: 1, weight: 2, most: 3}
	if records.header != nil {
		l.weight, l.most = records.column(weightNames...), len(records.header)
		if first, second := records.column(firstNames...), records.column(secondNames...); first >= 0 && second >= 0 {
			l.first, l.second = first, second
		} else if l.weight == 0 || l.weight == 1 {
			l.first, l.second = 1-l.weight, 2
		}
	}
	if r.Unweighted {
		l.weight, l.most = -1, input.MaxLine
	}
	return l
}

func (l layout) read(fields []string) (first, second string, weight int64, err error) {
	const advice = "; --unweighted ignores what follows the two ids, and --format queries reads a query a line"
	if len(fields) > l.most {
		return "", "", 0, fmt.Errorf("the line has %d fields%s", len(fields), advice)
	}
	first, second, weight = field(fields, l.first), field(fields, l.second), 1
	if text := field(fields, l.weight); text != "" && text != "{}" { // NetworkX writes that for no attributes
		if weight, err = readWeight(text, socialhash.MaxLinkWeight); err != nil {
			err = fmt.Errorf("%w%s", err, advice)
		}
	}
	return first, second, weight, cmp.Or(err, checkID(first), checkID(second))
}

func checkID(id string) error {
	if strings.IndexByte(id, '\t') >= 0 {
		return fmt.Errorf("the id %.80q has a tab, which the output cannot hold", id)
	}
	return nil
}

func readWeight(text string, limit int64) (int64, error) {
	weight, err := input.Whole(text)
	if err != nil {
		return 0, fmt.Errorf("weight: %w", err)
	} else if weight < 0 || weight > limit {
		return 0, fmt.Errorf("the weight %d is not from 0 to %d", weight, limit)
	}
	return weight, nil
}

func (r Reader) readEdges(records *records, b *socialhash.Builder) (check func(*socialhash.Workload) error, err error) {
	// Some lists start with two lines: the number of vertices, and that of edges.
	var stated []int64
	if s := records.sample; r.Header == nil && records.header == nil && len(s) > 2 && len(s[0]) == 1 && len(s[1]) == 1 && len(s[2]) > 1 {
		vertices, notVertices := input.Whole(s[0][0])
		if edges, notEdges := input.Whole(s[1][0]); notVertices == nil && notEdges == nil {
			stated, records.start = []int64{vertices, edges}, records.sampleLines[2]
		}
	}
	l, lines := r.layout(records, sourceNames, targetNames), int64(0)
	err = records.each(func(fields []string) error {
		from, to, weight, err := l.read(fields)
		switch {
		case err != nil:
			return err
		case from == "" || to == "" && field(fields, l.weight) != "":
			return errors.New("an edge needs two ids, and one is empty")
		case to == "":
			b.Object(from)
		default:
			b.AddEdge(b.Object(from), b.Object(to), weight)
			lines++
		}
		return nil
	})
	objects := int64(b.Objects())
	return func(w *socialhash.Workload) error {
		if stated != nil && (stated[0] < objects || stated[1] != lines && stated[1] != int64(w.Edges())) {
			return fmt.Errorf("the first two lines say %d vertices and %d edges, but the file has %d and %d; if they are ids, give --header=false",
				stated[0], stated[1], objects, lines)
		}
		return nil
	}, err
}

func (r Reader) readPairs(records *records, b *socialhash.Builder) error {
	l := r.layout(records, queryNames, objectNames)
	var names socialhash.Builder // numbers the queries as b does
	var weights []int64
	return records.each(func(fields []string) error {
		name, object, weight, err := l.read(fields)
		if err != nil {
			return err
		} else if name == "" || object == "" {
			return errors.New("the line needs a query and an object")
		}
		q := names.Object(name)
		if int(q) == len(weights) {
			b.AddQuery(weight)
			weights = append(weights, weight)
		} else if weight != weights[q] && field(fields, l.weight) != "" {
			return fmt.Errorf("the query %.80q has the weights %d and %d; --unweighted ignores them", name, weights[q], weight)
		}
		b.AddRead(q, b.Object(object))
		return nil
	})
}

func readQueries(records *records, b *socialhash.Builder) error {
	return records.each(func(fields []string) error {
		q := b.AddQuery(1)
		for _, object := range fields {
			if err := checkID(object); err != nil {
				return err
			} else if object != "" {
				b.AddRead(q, b.Object(object))
			}
		}
		return nil
	})
}
