package keyfile

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/hashloom/hashloom/internal/input"
	"github.com/hashloom/hashloom/internal/view"
	"github.com/hashloom/hashloom/placement"
)

// ReadTraffic reads keys with their requests and bytes.
func (c Column) ReadTraffic(path string) (*placement.Traffic, error) {
	var t tally
	return &t.traffic, input.With(path, func(file *input.File) error {
		t.file = file
		table, err := c.table(file, file.HasHeader)
		switch {
		case err != nil:
		case table != nil:
			err = table.Each(func() error { return t.addRow(table) })
		default:
			err = file.EachLine(t.addLine)
		}
		// A fault in what is pending comes first in the file.
		if err = cmp.Or(t.flush(), err); err == nil && t.traffic.Total().Keys == 0 {
			return fmt.Errorf("%s: there are no keys", file.Name)
		}
		return err
	})
}

// A tally counts traffic in batches.
type tally struct {
	traffic placement.Traffic
	file    *input.File
	rows    int
	sum     placement.Volume

	text            []byte // of the keys
	keys            []string
	requests, bytes []int64
	lines           []int
}

const batchLen = 512

func (t *tally) addLine(line []byte, number int) error {
	if key := input.Key(line); len(key) > 0 {
		return t.add(view.String(key), 1, 0, number)
	}
	return nil
}

func (t *tally) addRow(table *input.Table) error {
	requests, err := table.Whole(requestsColumn, 1)
	if err != nil {
		return err
	}
	bytes, err := table.Whole(bytesColumn, 0)
	if err != nil {
		return err
	}
	if t.rows > 1 && (requests == t.sum.Requests || bytes == t.sum.Bytes && bytes > 0) {
		if err := input.CheckNotTotal(Key(table)); err != nil {
			return table.At(err)
		}
	}
	if Key(table) == "" {
		return table.At(errors.New("the key is empty"))
	}
	t.rows, t.sum.Requests, t.sum.Bytes = t.rows+1, t.sum.Requests+requests, t.sum.Bytes+bytes
	return t.add(Key(table), requests, bytes, table.Line())
}

func (t *tally) add(key string, requests, bytes int64, line int) error {
	t.text = append(t.text, key...)
	t.keys = append(t.keys, view.String(t.text[len(t.text)-len(key):]))
	t.requests, t.bytes, t.lines = append(t.requests, requests), append(t.bytes, bytes), append(t.lines, line)
	if len(t.keys) < batchLen && len(t.text) < 1<<20 {
		return nil
	}
	return t.flush()
}

func (t *tally) flush() error {
	added, err := t.traffic.AddBatch(t.keys, t.requests, t.bytes)
	if err != nil {
		err = t.file.At(t.lines[added], err)
	}
	t.text, t.keys, t.requests, t.bytes, t.lines = t.text[:0], t.keys[:0], t.requests[:0], t.bytes[:0], t.lines[:0]
	return err
}
