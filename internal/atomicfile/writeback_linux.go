package atomicfile

import (
	"os"

	"golang.org/x/sys/unix"
)

// startWriteback has the disk work while the program does, which leaves less for
// the sync in Commit to wait for. That sync reports any error.
func startWriteback(file *os.File, from, length int64) {
	_ = unix.SyncFileRange(int(file.Fd()), from, length, unix.SYNC_FILE_RANGE_WRITE)
}
