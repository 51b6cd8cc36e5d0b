//go:build !linux

package memory

import "math"

func adviseHugePages([]byte) {}

func dropPages([]byte) {}

func installed() uint64 { return math.MaxUint64 }
