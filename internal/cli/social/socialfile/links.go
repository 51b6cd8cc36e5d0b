package socialfile

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/hashloom/hashloom/internal/input"
	"github.com/hashloom/hashloom/socialhash"
)

// A layout is where a record has its two ids and its weight.
type layout struct {
	records                     *input.Records
	first, second, weight, most int
}

func (r Reader) layout(records *input.Records, firstNames, secondNames []string) layout {
	l := layout{records: records, first: 0, second: 1, weight: 2, most: 3}
	if records.Header != nil {
		l.weight, l.most = records.Column(weightNames...), len(records.Header)
		if first, second := records.Column(firstNames...), records.Column(secondNames...); first >= 0 && second >= 0 {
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
	first, second, weight = input.Field(fields, l.first), input.Field(fields, l.second), 1
	if text := input.Field(fields, l.weight); text != "" && text != "{}" { // NetworkX writes that for no attributes
		if weight, err = l.readWeight(text); err != nil {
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

func (l layout) readWeight(text string) (int64, error) {
	const limit = socialhash.MaxLinkWeight
	weight, err := l.records.Whole(text)
	if err != nil {
		return 0, fmt.Errorf("weight: %w", err)
	} else if weight < 0 || weight > limit {
		return 0, fmt.Errorf("the weight %d is not from 0 to %d", weight, int64(limit))
	}
	return weight, nil
}

func (r Reader) readEdges(records *input.Records, b *socialhash.Builder) (check func(*socialhash.Workload) error, err error) {
	// Some lists start with two lines: the number of vertices, and that of edges.
	var stated []int64
	if s := records.Sample; r.Header == nil && records.Header == nil && len(s) > 2 && len(s[0]) == 1 && len(s[1]) == 1 && len(s[2]) > 1 {
		vertices, notVertices := input.Whole(s[0][0])
		if edges, notEdges := input.Whole(s[1][0]); notVertices == nil && notEdges == nil {
			stated = []int64{vertices, edges}
			records.SkipTo(2)
		}
	}
	l, lines := r.layout(records, sourceNames, targetNames), int64(0)
	err = records.Each(func(fields []string) error {
		from, to, weight, err := l.read(fields)
		switch {
		case err != nil:
			return err
		case from == "" || to == "" && input.Field(fields, l.weight) != "":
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

func (r Reader) readPairs(records *input.Records, b *socialhash.Builder) error {
	l := r.layout(records, queryNames, objectNames)
	var names socialhash.Builder // numbers the queries as b does
	var weights []int64
	return records.Each(func(fields []string) error {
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
		} else if weight != weights[q] && input.Field(fields, l.weight) != "" {
			return fmt.Errorf("the query %.80q has the weights %d and %d; --unweighted ignores them", name, weights[q], weight)
		}
		b.AddRead(q, b.Object(object))
		return nil
	})
}

func readQueries(records *input.Records, b *socialhash.Builder) error {
	return records.Each(func(fields []string) error {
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
