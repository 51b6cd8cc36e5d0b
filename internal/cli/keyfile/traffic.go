package keyfile

import (
	"errors"
	"fmt"

	"github.com/hashloom/hashloom/internal/input"
	"github.com/hashloom/hashloom/placement"
)

// ReadTraffic reads keys with their requests and bytes.
func (c Column) ReadTraffic(path string) (*placement.Traffic, error) {
	traffic := new(placement.Traffic)
	return traffic, input.With(path, func(file *input.File) error {
		table, err := c.table(file, file.HasHeader)
		switch {
		case err != nil:
		case table != nil:
			err = addRows(traffic, table)
		default:
			err = addLines(traffic, file)
		}
		if err == nil && traffic.Total().Keys == 0 {
			return fmt.Errorf("%s: there are no keys", file.Name)
		}
		return err
	})
}

func addLines(traffic *placement.Traffic, file *input.File) error {
	return file.EachLine(func(line []byte, number int) error {
		if key := input.Key(line); len(key) > 0 {
			if err := traffic.AddBytes(key, 1, 0); err != nil {
				return file.At(number, err)
			}
		}
		return nil
	})
}

func addRows(traffic *placement.Traffic, table *input.Table) error {
	return table.Each(func() error {
		requests, err := table.Whole(requestsColumn, 1)
		if err != nil {
			return err
		}
		bytes, err := table.Whole(bytesColumn, 0)
		if err != nil {
			return err
		}
		if sum := traffic.Total(); sum.Keys > 1 && (requests == sum.Requests || bytes == sum.Bytes && bytes > 0) {
			if err := input.CheckNotTotal(Key(table)); err != nil {
				return table.At(err)
			}
		}
		if Key(table) == "" {
			return table.At(errors.New("the key is empty"))
		}
		if err := traffic.Add(Key(table), requests, bytes); err != nil {
			return table.At(err)
		}
		return nil
	})
}
