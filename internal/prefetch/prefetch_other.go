//go:build !amd64 || purego

package prefetch

import "unsafe"

// Lines brings the cache line of each address near. All must be readable.
func Lines(addresses []unsafe.Pointer) { touch(addresses) }
