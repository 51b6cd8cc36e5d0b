// Package memory allocates large arrays that are read at random.
package memory

import (
	"fmt"
	"math"
	"unsafe"

	"github.com/edsrzf/mmap-go"
)

const (
	cacheLine = 64
	large     = 4 << 20 // bytes from which huge pages pay
)

// Make is make, on huge pages if the array is large and the system has them.
func Make[T any](n int) []T {
	array := make([]T, n)
	if size := n * int(unsafe.Sizeof(*new(T))); size >= large {
		adviseHugePages(unsafe.Slice((*byte)(unsafe.Pointer(&array[0])), size))
	}
	return array
}

// Bytes returns zeroed bytes that start on a cache line. It refuses a size
// beyond the machine, for which make would end the program.
func Bytes(size uint64) ([]byte, error) {
	if size >= large && !fits(size) {
		return nil, fmt.Errorf("it needs %.3g GB of memory, which is more than this machine can give", float64(size)/1e9)
	}
	array := Make[byte](int(size) + cacheLine)
	if size >= large {
		dropPages(array) // memory that the heap has used before is on small pages
	}
	start := uint64(-uintptr(unsafe.Pointer(&array[0])) % cacheLine)
	return array[start : start+size : start+size], nil
}

func fits(size uint64) bool {
	if size > min(installed(), math.MaxInt-cacheLine) {
		return false
	}
	trial, err := mmap.MapRegion(nil, int(size), mmap.COPY, mmap.ANON, 0)
	return err == nil && trial.Unmap() == nil
}
