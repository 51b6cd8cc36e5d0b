package socialhash

import (
	"fmt"
	"iter"

	"github.com/zeebo/xxh3"

	"github.com/hashloom/hashloom/internal/jump"
	"github.com/hashloom/hashloom/socialhash/internal/keyset"
)

// MaxGroups is the limit on the number of groups.
const MaxGroups = 1 << 20

// keySeed is "socialhs". It differs from the seeds of placements and filters, so that
// the keys of one group are spread evenly in them.
const keySeed = 0x736f6369616c6873

// HashedGroup returns the group, of so many, of a key that has not been given one. When
// one more group is added, a key either keeps its group or takes the new one.
func HashedGroup(key string, groups int) int {
	return jump.Bucket(xxh3.HashStringSeed(key, keySeed), max(groups, 0))
}

// An Assignment gives keys their groups, which are numbered from 0. Groups with near
// numbers tend to be related. The zero value is empty.
type Assignment struct {
	keys   *keyset.Set
	shared bool // whether keys is a workload's
	groups []int32
	count  int
}

// Add gives a key its group. It refuses to change that of a key that has one.
func (a *Assignment) Add(key string, group int) error {
	if group < 0 || group >= MaxGroups {
		return fmt.Errorf("group %d is not from 0 to %d", group, MaxGroups-1)
	}
	if a.keys == nil {
		a.keys = new(keyset.Set)
	} else if a.shared {
		a.keys, a.shared = a.keys.Clone(), false
	}
	if i := int(a.keys.Add(key)); i == len(a.groups) {
		a.groups, a.count = append(a.groups, int32(group)), max(a.count, group+1)
	} else if int(a.groups[i]) != group {
		return fmt.Errorf("%.80q is in both group %d and group %d", key, a.groups[i], group)
	}
	return nil
}

// Len returns the number of keys.
func (a *Assignment) Len() int { return len(a.groups) }

// Groups returns one more than the highest group.
func (a *Assignment) Groups() int { return a.count }

// Group returns the group of a key, and whether it was given one. If not, the group
// is [HashedGroup].
func (a *Assignment) Group(key string) (group int, known bool) {
	if a.keys != nil {
		if i := a.keys.Find(key); i >= 0 {
			return int(a.groups[i]), true
		}
	}
	return HashedGroup(key, a.count), false
}

// All iterates over the keys and their groups, in the order of the input.
func (a *Assignment) All() iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for i, group := range a.groups {
			if !yield(a.keys.Key(int32(i)), int(group)) {
				return
			}
		}
	}
}

// A Move is a key that changes group.
type Move struct {
	Key      string
	From, To int
	// New is whether the key had no group, so that From is its hashed one.
	New bool
}

// Moves iterates over the keys whose lookup differs from that in previous.
func (a *Assignment) Moves(previous *Assignment) iter.Seq[Move] {
	return func(yield func(Move) bool) {
		for key, to := range a.All() {
			if from, known := previous.Group(key); from != to && !yield(Move{key, from, to, !known}) {
				return
			}
		}
	}
}

func (w *Workload) assignment(groups []int32) *Assignment {
	a := &Assignment{keys: w.keys, shared: true, groups: groups}
	for _, g := range groups {
		a.count = max(a.count, int(g)+1)
	}
	return a
}
