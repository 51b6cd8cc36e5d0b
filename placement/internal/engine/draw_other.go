//go:build !amd64 || purego

package engine

func highestDraw(halves []uint64, key uint64) uint64 { return highestDrawGo(halves, key) }
