package socialfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashloom/hashloom/internal/input"
	"github.com/hashloom/hashloom/socialhash"
)

// A listing is a kind of file that gives each name a number.
type listing struct {
	names, numbers []string // what a header may call them, the usual word first
	numberFirst    bool
}

// each visits the records. The name is valid only during the call.
func (l listing) each(path string, visit func(name string, number int64) error) error {
	return input.With(path, func(file *input.File) error {
		name, number, verbatim := 0, 1, isKeyAndNumber
		if l.numberFirst {
			name, number, verbatim = 1, 0, nil
		}
		r, err := file.Records(0, verbatim)
		if err != nil {
			return err
		}
		most := 2
		if r.FindHeader(func(record []string) bool {
			return input.ColumnIn(record, l.numbers...) >= 0 && !slices.ContainsFunc(record, isNumber)
		}) {
			number, most = r.Column(l.numbers...), len(r.Header)
			if name = r.Column(l.names...); name < 0 {
				name = max(0, 1-number)
			}
		}
		var count, sum int64
		err = r.Each(func(fields []string) error {
			if len(fields) > most || input.Field(fields, name) == "" || input.Field(fields, number) == "" {
				return fmt.Errorf("the line should have one %s and its %s, not %.80q", l.names[0], l.numbers[0], fields)
			}
			n, err := r.Whole(fields[number])
			if err != nil {
				return fmt.Errorf("%s: %w", l.numbers[0], err)
			}
			if count > 1 && n == sum && r.Header != nil {
				if err := input.CheckNotTotal(fields[name]); err != nil {
					return err
				}
			}
			count, sum = count+1, sum+n
			return cmp.Or(checkID(fields[name]), visit(fields[name], n))
		})
		if err == nil && count == 0 {
			return fmt.Errorf("%s: it lists no %s", file.Name, l.names[0])
		}
		return err
	})
}

// isKeyAndNumber knows a line of an assignment as hashloom writes it.
func isKeyAndNumber(line string) bool {
	key, number, _ := strings.Cut(line, "\t")
	return key != "" && number != "" && strings.Trim(number, "0123456789") == "" && !strings.HasPrefix(key, "# ") && key == strings.TrimSpace(key)
}

var (
	keyNames   = slices.Concat(objectNames, otherNames)
	groupNames = []string{"group", "groupid", "part", "partition", "shard"}
)

func checkGroup(group int64) error {
	if group < 0 || group >= socialhash.MaxGroups {
		return fmt.Errorf("group %d is not from 0 to %d", group, socialhash.MaxGroups-1)
	}
	return nil
}

// ReadAssignment reads objects and their groups.
func ReadAssignment(path string) (*socialhash.Assignment, error) {
	a := new(socialhash.Assignment)
	return a, listing{names: keyNames, numbers: groupNames}.each(path, func(key string, group int64) error {
		return a.Add(key, int(group))
	})
}

func readWeights(path string, b *socialhash.Builder) error {
	var given []int64 // by object, 1 + its weight
	return listing{names: keyNames, numbers: []string{"weight", "size", "bytes"}}.each(path, func(key string, weight int64) error {
		if weight < 0 || weight > socialhash.MaxTotalWeight {
			return fmt.Errorf("the weight %d is not from 0 to %d", weight, int64(socialhash.MaxTotalWeight))
		}
		o := b.Object(key)
		given = append(given, make([]int64, b.Objects()-len(given))...)
		if given[o] != 0 && given[o] != weight+1 {
			return fmt.Errorf("%.80q has the weights %d and %d", key, given[o]-1, weight)
		}
		given[o] = weight + 1
		b.SetWeight(o, weight)
		return nil
	})
}

// ReadOwners reads groups and their nodes. A group that the file lacks has "".
func ReadOwners(path string) (owners []string, err error) {
	err = listing{names: []string{"node", "nodename", "name", "owner"}, numbers: groupNames, numberFirst: true}.each(path, func(node string, group int64) error {
		if err := checkGroup(group); err != nil {
			return err
		}
		owners = append(owners, make([]string, max(0, int(group)+1-len(owners)))...)
		if owners[group] != "" && owners[group] != node {
			return fmt.Errorf("group %d is on both %.80q and %.80q", group, owners[group], node)
		}
		owners[group] = strings.Clone(node)
		return nil
	})
	return owners, err
}
