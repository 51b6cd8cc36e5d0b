package socialhash

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashloom/hashloom/socialhash/internal/search"
)

// ErrTooManyMoves is wrapped by the error for a [Config.MaxMoved] that the bounds do not allow.
var ErrTooManyMoves = errors.New("too many objects must move")

// A move must save more than this many queries, or edges, of mean weight. Whoever sets
// a cap has said what moves are affordable, and gets smaller gains too.
const (
	defaultMaxMoved = 0.02
	defaultMinGain  = 0.75
	cappedMinGain   = 0.25
)

func (w *Workload) adapt(ctx context.Context, config Config) (*Assignment, error) {
	old := config.Previous
	previous := slices.Repeat([]int32{search.Unplaced}, w.Objects())
	var absent, absentGroups []int32
	var forced int64
	for i, key := range old.keys.All() {
		if v := w.keys.Find(key); v < 0 {
			absent, absentGroups = append(absent, i), append(absentGroups, old.groups[i])
		} else if previous[v] = old.groups[i]; int(previous[v]) >= config.Groups {
			forced++
		}
	}
	bounds, err := w.bounds(config, int64(len(absent)))
	if err != nil {
		return nil, err
	}
	forced += reserve(bounds, absentGroups, w.Objects())
	adaptation := config.nets(bounds).Adapt(w.hypergraph(config.Objective), previous)
	if adaptation == nil {
		return nil, unpackable(bounds)
	}
	forced += adaptation.Needed

	moves, minGain := portion(int64(old.Len()), defaultMaxMoved).Int64(), defaultMinGain
	if config.MaxMoved != nil {
		allowed := portion(int64(old.Len()), *config.MaxMoved).Int64()
		if moves, minGain = allowed-forced, cappedMinGain; moves < 0 {
			return nil, fmt.Errorf("%w: it takes %d of %d to keep %d groups within their bound, and the cap allows %d",
				ErrTooManyMoves, forced, old.Len(), config.Groups, allowed)
		}
	}
	a := w.assignment(adaptation.Improve(ctx, moves, minGain))
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	for i, key := range absent {
		if err := a.Add(old.keys.Key(key), int(absentGroups[i])); err != nil {
			return nil, err
		}
	}
	return a, nil
}

// reserve sets room aside for the objects that the workload lacks. It changes the groups
// of those that cannot stay, or that must fill groups for which the present ones are too
// few, and returns their number.
func reserve(bounds *search.Bounds, groups []int32, present int) (moved int64) {
	held := bounds.Reserved
	var displaced []int
	for i, g := range groups {
		if int(g) < len(held) && held[g] < bounds.Limit {
			held[g]++
		} else {
			displaced = append(displaced, i)
		}
	}
	unfilled := -present - len(displaced)
	for _, count := range held {
		if count == 0 {
			unfilled++
		}
	}
	for i := 0; i < len(groups) && unfilled > 0; i++ {
		if _, gone := slices.BinarySearch(displaced, i); !gone && held[groups[i]] > 1 {
			held[groups[i]]--
			groups[i] = search.Unplaced
			unfilled--
		}
	}
	for i, g := range groups {
		if g == search.Unplaced {
			displaced = append(displaced, i)
		}
	}
	// They fill the lightest groups, a layer at a time.
	rest := displaced
	for level := slices.Min(held); len(rest) > 0; level++ {
		for g := range held {
			if held[g] == level && len(rest) > 0 {
				groups[rest[0]], rest = int32(g), rest[1:]
				held[g]++
			}
		}
	}
	return int64(len(displaced))
}
