// Package prefetch starts many reads of memory at once, so that a batch waits
// for one cache miss and not for each in turn.
package prefetch

import "unsafe"

// touch stands in where there is no instruction: the loads do not depend on each
// other, so the CPU overlaps them. Their values are not used, so they race with nothing.
//
//go:norace
//go:noinline
func touch(addresses []unsafe.Pointer) (sum byte) {
	for _, address := range addresses {
		sum += *(*byte)(address)
	}
	return sum
}
