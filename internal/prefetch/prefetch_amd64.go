//go:build !purego

package prefetch

import (
	"unsafe"

	"github.com/hashloom/hashloom/internal/cpu"
)

// Lines brings the cache line of each address near. All must be readable.
func Lines(addresses []unsafe.Pointer) {
	if cpu.Active == cpu.Plain {
		touch(addresses)
	} else {
		hint(unsafe.Slice((*uintptr)(unsafe.Pointer(unsafe.SliceData(addresses))), len(addresses)))
	}
}
