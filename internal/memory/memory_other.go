//go:build !linux

package memory

import "math"

func adviseHugePages([]byte) {}

func installed() uint64 { return math.MaxUint64 }
