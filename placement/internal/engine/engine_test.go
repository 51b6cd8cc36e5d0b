package engine

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/hashloom/hashloom/internal/cpu"
	"github.com/hashloom/hashloom/internal/testenv"
)

func TestCostFallsWithEveryRankOfTheLargestTable(t *testing.T) {
	logs, sh := logarithms(), newShape(24)
	var previous uint64
	for rank := range uint32(1 << 24) {
		cost := logs.cost(sh.draw(rank))
		if cost <= previous {
			t.Fatalf("rank %d costs %d, and the one before %d", rank, cost, previous)
		}
		previous = cost
	}
}

func TestCostIsTheLogarithmAndAboveItsFloor(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 100_000 {
		draw := random.Uint64()>>random.IntN(64) | 1
		if i%2 == 0 {
			draw = ^draw | 1
		}
		cost := logarithms().cost(draw)
		if got, want := float64(cost)/(1<<costFractionBits), 64-math.Log2(float64(draw)); math.Abs(got-want) > 2e-7 {
			t.Fatalf("cost(%#x) = %v, want %v", draw, got, want)
		}
		if floor := costFloor(^draw >> (64 - barBits)); cost < floor {
			t.Fatalf("cost(%#x) = %d, below its floor of %d", draw, cost, floor)
		}
	}
}

func TestHighestDrawOnEveryPath(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for n := 1; n <= 150; n++ {
		for _, spread := range []uint64{math.MaxUint64, 1 << 33, 4} { // close draws differ only in their low bits
			key, base := random.Uint64(), random.Uint64()>>1
			halves, want := make([]uint64, paddedLength(n)), uint64(0)
			for i := range halves {
				draw := base + random.Uint64N(spread)
				halves[i], want = draw*drawDivisor^key, max(want, draw)
			}
			for path := range cpu.Paths() {
				testenv.Equal(t, path.String(), highestDraw(halves, key), want)
			}
		}
	}
}

func TestLikelySeatsIncludeAllThatABarAdmits(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for _, n := range []int{1, 8, 63, 65, 700} {
		members := make([]Member, n)
		for i := range members {
			members[i] = Member{Name: strconv.Itoa(i), Weight: 1 + random.Uint32N(uint32(1+n%2*999_999)), ID: ID(i)}
		}
		table := NewSlots(members, 10+n%9)
		for range 200 {
			sh, b := table.shape, table.barFor(1+random.IntN(2*n))
			folded := sh.fold(random.Uint32())
			for path := range cpu.Paths() {
				likely := table.appendLikely(nil, new(Scratch), folded, b)
				for i, seat := range table.seats {
					rank := sh.rank(seat.ranking, folded)
					_, found := slices.BinarySearch(likely, uint16(i))
					if found && !(b+b/100).admits(sh.draw(max(rank, 1)-1), seat.weight) && rank > 0 || !found && b.admits(sh.draw(rank), seat.weight) {
						t.Fatalf("%s, %d members: seat %d with rank %d is listed: %v", path, n, i, rank, found)
					}
				}
			}
		}
	}
}

func TestRingEdges(t *testing.T) {
	members := []Member{{ID: 0}, {ID: 1}, {ID: 2}, {ID: 3}}
	ring := NewRing(members, []Point{{500, 1}, {100, 0}, {500, 0}, {math.MaxUint64 - 1, 2}}, 64)
	for hash, want := range map[uint64]ID{0: 0, 100: 0, 101: 1, 500: 1, 501: 2, math.MaxUint64 - 1: 2, math.MaxUint64: 0} {
		testenv.Equal(t, "owner", ring.Owner(hash), want)
	}
	testenv.Equal(t, "order", ring.Prefer(new(Scratch), 501, 4), []ID{2, 0, 1, 3})
}
