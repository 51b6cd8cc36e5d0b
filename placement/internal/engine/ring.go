package engine

import (
	"iter"
	"math"
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/hashloom/hashloom/internal/mixhash"
)

// A Point is a member's place on a ring.
type Point struct {
	Hash  uint64
	Owner ID
}

// probeWidth is how many points a lookup compares without a branch.
const probeWidth = 3

// Ring gives a hash to the first point at or after it, wrapping round.
type Ring struct {
	// Sorted, then padded with sentinels that stand for the lowest point.
	hashes []uint64
	owners []ID

	starts    []uint32 // by the top bits of a hash, the first point not below them
	shift     uint8
	members   []ID
	onTheRing int // members with at least one point
}

// A RingSpec describes a ring.
type RingSpec struct {
	// Members are in the order that wins ties.
	Members []Member
	// Count returns how many points a member has.
	Count func(Member) int64
	// Points fills in the points of the member with this name.
	Points func(name string, points []uint64)
}

// OwnRing describes hashloom's own ring.
func OwnRing(members []Member, vnodes int) RingSpec {
	return RingSpec{
		Members: members,
		Count:   func(m Member) int64 { return int64(m.Weight) * int64(vnodes) },
		Points: func(name string, points []uint64) {
			seed := xxh3.HashString(name)
			for i := range points {
				points[i] = mixhash.SplitMixAt(seed, uint64(i))
			}
		},
	}
}

// Total returns the number of points.
func (s RingSpec) Total() (total int64) {
	for _, m := range s.Members {
		total += s.Count(m)
	}
	return total
}

// Build makes the ring, for hashes that are hashBits wide.
func (s RingSpec) Build(hashBits int) *Ring {
	points := make([]Point, 0, s.Total())
	var hashes []uint64
	for _, m := range s.Members {
		count := int(s.Count(m))
		hashes = slices.Grow(hashes[:0], count)[:count]
		s.Points(m.Name, hashes)
		for _, hash := range hashes {
			points = append(points, Point{hash, m.ID})
		}
	}
	return NewRing(s.Members, points, hashBits)
}

// NewRing sorts points, of which there is at least one and whose hashes are
// hashBits wide. Of equal points, the one listed first wins.
func NewRing(members []Member, points []Point, hashBits int) *Ring {
	indexBits := min(bits.Len(uint(len(points))), hashBits)
	r := &Ring{
		hashes:  make([]uint64, len(points)+probeWidth+1),
		owners:  make([]ID, len(points)+probeWidth+1),
		starts:  make([]uint32, 1<<indexBits),
		shift:   uint8(hashBits - indexBits),
		members: idsOf(members),
	}
	r.sort(points)
	for i := len(points); i < len(r.hashes); i++ {
		r.hashes[i], r.owners[i] = math.MaxUint64, r.owners[0]
	}

	hasPoint := make([]bool, int(slices.Max(r.members))+1)
	for _, p := range points {
		if !hasPoint[p.Owner] {
			hasPoint[p.Owner] = true
			r.onTheRing++
		}
	}
	return r
}

// sort is a counting sort on the index bits, which leaves the index behind, and
// then an insertion sort of buckets that hold about one point.
func (r *Ring) sort(points []Point) {
	for _, p := range points {
		r.starts[p.Hash>>r.shift]++
	}
	var sum uint32
	for i, count := range r.starts {
		sum += count
		r.starts[i] = sum
	}
	for _, p := range slices.Backward(points) {
		start := &r.starts[p.Hash>>r.shift]
		*start--
		r.hashes[*start], r.owners[*start] = p.Hash, p.Owner
	}
	for i := 1; i < len(points); i++ {
		for j := i; j > 0 && r.hashes[j] < r.hashes[j-1]; j-- {
			r.hashes[j], r.hashes[j-1] = r.hashes[j-1], r.hashes[j]
			r.owners[j], r.owners[j-1] = r.owners[j-1], r.owners[j]
		}
	}
}

// search returns the first point at or after hash, or the first sentinel.
func (r *Ring) search(hash uint64) uint64 {
	i := uint64(r.starts[hash>>(r.shift&63)])
	next := (*[probeWidth + 1]uint64)(r.hashes[i:])
	_, i0 := bits.Sub64(next[0], hash, 0)
	_, i1 := bits.Sub64(next[1], hash, 0)
	_, i2 := bits.Sub64(next[2], hash, 0)
	i += i0 + i1 + i2
	for r.hashes[i] < hash {
		i++
	}
	return i
}

// Owner implements Engine.
func (r *Ring) Owner(hash uint64) ID { return r.owners[r.search(hash)] }

// RangeEnd implements Ranged.
func (r *Ring) RangeEnd(hash uint64) uint64 { return r.hashes[r.search(hash)] }

// Prefer orders members as a walk along the ring meets them. Those without a
// point come last.
func (r *Ring) Prefer(s *Scratch, hash uint64, n int) []ID {
	order := s.order[:0]
	meet := func(id ID) {
		if !s.seen[id] {
			s.seen[id] = true
			order = append(order, id)
		}
	}
	for i := int(r.search(hash)); len(order) < min(n, r.onTheRing); i++ {
		if i == r.pointCount() {
			i = 0
		}
		meet(r.owners[i])
	}
	for i := 0; len(order) < n; i++ {
		meet(r.members[i])
	}
	for _, id := range order {
		s.seen[id] = false
	}
	s.order = order
	return order
}

// Points yields the points in ascending order.
func (r *Ring) Points() iter.Seq[Point] {
	return func(yield func(Point) bool) {
		for i := range r.pointCount() {
			if !yield(Point{r.hashes[i], r.owners[i]}) {
				return
			}
		}
	}
}

func (r *Ring) pointCount() int { return len(r.hashes) - probeWidth - 1 }

// Size implements Engine.
func (r *Ring) Size() int {
	return sizeOf(r.hashes) + sizeOf(r.owners) + sizeOf(r.starts) + sizeOf(r.members)
}

func idsOf(members []Member) []ID {
	ids := make([]ID, len(members))
	for i, m := range members {
		ids[i] = m.ID
	}
	return ids
}
