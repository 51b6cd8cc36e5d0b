//go:build !amd64 || purego

package chunk

// Without vectors, rolling through each chunk is faster than marking.
func canMark() bool { return false }

func markLanes(*stretch, []byte, *gearTables, *[groupBytes]uint64) {
	panic("chunk: no kernel marks on this CPU")
}
