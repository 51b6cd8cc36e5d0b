//go:build !amd64 || purego

package shingle

func join(tokens []uint64, width int) { joinGo(tokens, width) }
