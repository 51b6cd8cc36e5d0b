package socialfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashloom/hashloom/internal/input"
	"github.com/hashloom/hashloom/socialhash"
)

// Loads is the history of the groups' loads.
type Loads struct {
	Dimensions []string
	Groups     []socialhash.Group
}

// A sample is one row of a file of loads.
type sample struct {
	group      int64
	time, cost float64
	loads      []float64
}

// ReadLoads reads files of loads, the oldest first.
func ReadLoads(paths []string) (*Loads, error) {
	l := new(Loads)
	if err := input.Each(paths, l.read); err != nil {
		return nil, err
	}
	return l, nil
}

// A loadLayout is where a row has its figures.
type loadLayout struct {
	records                  *input.Records
	group, time, cost, width int
	dimensions               []string
	places                   []int // by dimension
}

func findLoadLayout(r *input.Records) loadLayout {
	if !r.FindHeader(func(record []string) bool { return len(record) > 1 && input.ColumnIn(record, groupNames...) >= 0 }) {
		width := min(max(len(r.Sample[0]), 2), 3)
		return loadLayout{r, 0, -1, -1, width, []string{"load", "size"}[:width-1], []int{1, 2}[:width-1]}
	}
	l := loadLayout{records: r, group: r.Column(groupNames...), width: len(r.Header), cost: r.Column("cost", "movecost"),
		time: r.Column("time", "timestamp", "date", "period", "round", "hour", "day")}
	for place, name := range r.Header {
		isRemark := !slices.ContainsFunc(r.Sample, func(record []string) bool {
			return !slices.Equal(record, r.Header) && strings.ContainsAny(input.Field(record, place), "0123456789")
		})
		if place != l.group && place != l.time && place != l.cost && name != "" && !isRemark {
			l.dimensions, l.places = append(l.dimensions, strings.ToLower(name)), append(l.places, place)
		}
	}
	return l
}

// follow puts the dimensions in the order of an earlier file's.
func (l *loadLayout) follow(dimensions []string) error {
	sorted := slices.Sorted(slices.Values(l.dimensions))
	switch {
	case len(sorted) == 0:
		return errors.New("no column has loads")
	case !slices.Equal(sorted, slices.Sorted(slices.Values(dimensions))):
		return fmt.Errorf("it has the loads %q, and the first file %q", l.dimensions, dimensions)
	case len(slices.Compact(sorted)) < len(dimensions):
		return fmt.Errorf("the header names a load twice: %q", l.dimensions)
	}
	places := slices.Clone(l.places)
	for d, name := range dimensions {
		l.places[d] = places[slices.Index(l.dimensions, name)]
	}
	l.dimensions = dimensions
	return nil
}

func (l *Loads) read(file *input.File) error {
	r, err := file.Records(0, nil)
	if err != nil {
		return err
	}
	noLoads := fmt.Errorf("%s: there are no loads", file.Name)
	if len(r.Sample) == 0 {
		return noLoads
	}
	layout := findLoadLayout(r)
	if l.Dimensions == nil {
		l.Dimensions = layout.dimensions
	}
	if err := layout.follow(l.Dimensions); err != nil {
		return fmt.Errorf("%s: %w", file.Name, err)
	}
	var samples []sample
	if err := r.Each(func(fields []string) error {
		s, err := layout.read(fields)
		samples = append(samples, s)
		return err
	}); err != nil {
		return err
	} else if len(samples) == 0 {
		return noLoads
	}
	slices.SortStableFunc(samples, func(a, b sample) int { return cmp.Compare(a.time, b.time) })
	for _, s := range samples {
		l.Groups = append(l.Groups, make([]socialhash.Group, max(0, int(s.group)+1-len(l.Groups)))...)
		group := &l.Groups[s.group]
		if group.History = append(group.History, s.loads); layout.cost >= 0 {
			group.MoveCost = s.cost
		}
	}
	return nil
}

func (l *loadLayout) read(fields []string) (s sample, err error) {
	if len(fields) > l.width {
		return s, fmt.Errorf(`the line has %d fields, not %d; a header such as "group,cpu,storage,cost" says what they are`, len(fields), l.width)
	}
	if s.group, err = input.Whole(input.Field(fields, l.group)); err != nil {
		return s, fmt.Errorf("group: %w", err)
	}
	amount := func(name string, place int) float64 {
		x, notAmount := l.readAmount(input.Field(fields, place))
		if notAmount != nil && err == nil {
			err = fmt.Errorf("%s: %w", name, notAmount)
		}
		return x
	}
	if l.time >= 0 {
		s.time, err = l.readTime(input.Field(fields, l.time))
	}
	if l.cost >= 0 {
		s.cost = amount("cost", l.cost)
	}
	for d, place := range l.places {
		s.loads = append(s.loads, amount(l.dimensions[d], place))
	}
	return s, cmp.Or(err, checkGroup(s.group))
}

func (l *loadLayout) readAmount(text string) (float64, error) {
	x, err := l.records.Decimal(text)
	if err == nil && !(x >= 0 && x <= 1e100) {
		return 0, fmt.Errorf("%.40q is not a number from 0", text)
	}
	return x, err
}

func (l *loadLayout) readTime(text string) (float64, error) {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateTime, "2006-01-02 15:04", time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			return float64(t.UnixMilli()), nil
		}
	}
	if x, err := l.readAmount(text); err == nil {
		return x, nil
	}
	return 0, fmt.Errorf("the time %.40q is neither a number nor like 2026-01-31 23:59", text)
}
