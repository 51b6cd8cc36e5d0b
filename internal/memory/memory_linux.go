package memory

import (
	"math"
	"os"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

func adviseHugePages(array []byte) { advise(array, unix.MADV_HUGEPAGE) }

// dropPages takes an array of zeros, which it stays.
func dropPages(array []byte) { advise(array, unix.MADV_DONTNEED) }

func advise(array []byte, advice int) {
	page := uintptr(os.Getpagesize())
	array = array[-uintptr(unsafe.Pointer(&array[0]))%page:]
	_ = unix.Madvise(array[:uintptr(len(array))/page*page], advice) // it is only advice
}

// installed returns the memory of the machine, or of the container if that is
// less. Linux may grant more, and then kill the process for using it.
func installed() uint64 {
	size := uint64(math.MaxUint64)
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) == nil {
		size = uint64(info.Totalram) * uint64(info.Unit) //nolint:unconvert // it has 32 bits on some systems
	}
	text, _ := os.ReadFile("/sys/fs/cgroup/memory.max")
	if limit, err := strconv.ParseUint(strings.TrimSpace(string(text)), 10, 64); err == nil {
		size = min(size, limit)
	}
	return size
}
