package engine

const (
	// drawsPerStep is how many members the vector kernels take at a time.
	drawsPerStep = 16
	// minVectorDraws is the length from which they beat plain Go.
	minVectorDraws = 4
)

// paddedLength returns the length that highestDraw needs for n halves.
func paddedLength(n int) int {
	if n < minVectorDraws {
		return n
	}
	return (n + drawsPerStep - 1) &^ (drawsPerStep - 1)
}

// highestDrawGo returns the highest (key XOR half) * drawMultiplier. It keeps
// four maxima so that no comparison waits for the one before.
func highestDrawGo(halves []uint64, key uint64) uint64 {
	var a, b, c, d uint64
	for ; len(halves) >= 4; halves = halves[4:] {
		a = max(a, (key^halves[0])*drawMultiplier)
		b = max(b, (key^halves[1])*drawMultiplier)
		c = max(c, (key^halves[2])*drawMultiplier)
		d = max(d, (key^halves[3])*drawMultiplier)
	}
	for _, half := range halves {
		a = max(a, (key^half)*drawMultiplier)
	}
	return max(a, b, c, d)
}
