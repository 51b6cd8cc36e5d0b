//go:build !amd64 || purego

package blocksum

func vectorLanes() int { return 1 }

func compress(*[8][Lanes]uint64, *[Lanes]*byte, int, uint64, uint64) {
	panic("blocksum: no vector lanes on this CPU")
}

func polynomial(data []byte) uint32 { return polynomialGo(0, data) }
