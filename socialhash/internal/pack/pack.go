// Package pack fits items into bins. It is the last resort of searches that care
// about more than fitting.
package pack

import (
	"cmp"
	"slices"
)

// A Problem has sizes and room in one or more dimensions.
type Problem struct {
	Dimensions int
	Sizes      []float64 // by item, then dimension
	Room       []float64 // by bin, then dimension
	Preferred  []int32   // by item, a bin
}

// steps bounds the backtracking, since the problem is NP-hard.
const steps = 5_000_000

type packer struct {
	Problem
	totals []float64 // by dimension
	order  []int32   // largest first
	bins   []int32
	steps  int
}

// Solve returns a bin for each item, its preferred one where that is easy, or nil if it
// finds no way.
func (p Problem) Solve() []int32 {
	s := packer{Problem: p, totals: make([]float64, p.Dimensions), bins: make([]int32, len(p.Preferred))}
	for i, size := range p.Sizes {
		s.totals[i%p.Dimensions] += size
	}
	bulk := make([]float64, len(p.Preferred))
	for item := range int32(len(bulk)) {
		s.order = append(s.order, item)
		for d, size := range s.size(item) {
			if size > 0 {
				bulk[item] += size / s.totals[d]
			}
		}
	}
	slices.SortStableFunc(s.order, func(a, b int32) int { return cmp.Compare(bulk[b], bulk[a]) })
	for _, prefer := range []bool{true, false} {
		if s.Room = slices.Clone(p.Room); s.greedy(prefer) {
			return s.bins
		}
	}
	if s.Room, s.steps = slices.Clone(p.Room), steps; s.backtrack(s.order) {
		return s.bins
	}
	return nil
}

func (s *packer) size(item int32) []float64 { return s.Sizes[int(item)*s.Dimensions:][:s.Dimensions] }

func (s *packer) room(bin int32) []float64 { return s.Room[int(bin)*s.Dimensions:][:s.Dimensions] }

func (s *packer) count() int32 { return int32(len(s.Room) / s.Dimensions) }

// left returns the room that an item would leave in the tightest dimension of a bin.
func (s *packer) left(item, bin int32) float64 {
	least := 1e300
	for d, size := range s.size(item) {
		if size > 0 {
			least = min(least, (s.room(bin)[d]-size)/s.totals[d])
		}
	}
	return least
}

func (s *packer) put(item, bin int32, times float64) {
	for d, size := range s.size(item) {
		s.room(bin)[d] -= times * size
	}
	s.bins[item] = bin
}

func (s *packer) greedy(prefer bool) bool {
	for _, item := range s.order {
		best := s.Preferred[item]
		if !prefer || s.left(item, best) < 0 {
			for bin := range s.count() {
				if s.left(item, bin) > s.left(item, best) {
					best = bin
				}
			}
		}
		if s.left(item, best) < 0 {
			return false
		}
		s.put(item, best, 1)
	}
	return true
}

func (s *packer) backtrack(items []int32) bool {
	if len(items) == 0 {
		return true
	}
	for bin := range s.count() {
		if s.steps--; s.steps < 0 {
			return false
		}
		if s.left(items[0], bin) < 0 || bin > 0 && slices.Equal(s.room(bin), s.room(bin-1)) {
			continue
		}
		if s.put(items[0], bin, 1); s.backtrack(items[1:]) {
			return true
		}
		s.put(items[0], bin, -1)
	}
	return false
}
