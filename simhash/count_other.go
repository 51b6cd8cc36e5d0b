//go:build !amd64 || purego

package simhash

func countBits(run []uint64) [8]uint64 { return countBitsGo(run) }
