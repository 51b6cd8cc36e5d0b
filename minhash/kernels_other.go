//go:build !amd64 || purego

package minhash

func lowerVector(_, _, _ []uint32, _ []uint64) int { return 0 }

func compactVector([]byte, []uint32) int { return 0 }

func skipOthers([]uint32, uint32, uint32) int { return 0 }
