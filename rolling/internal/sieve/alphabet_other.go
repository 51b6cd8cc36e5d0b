//go:build !amd64 || purego

package sieve

func (*alphabet) mark([]uint64, string) bool { return false }
