//go:build !purego

package sieve

import (
	"unsafe"

	"github.com/hashloom/hashloom/internal/cpu"
)

// mark sets a bit for each letter of text, and reports whether it could.
func (a *alphabet) mark(marks []uint64, text string) bool {
	if cpu.Active == cpu.Plain {
		return false
	}
	markAVX2(marks, unsafe.StringData(text), (*[32]byte)(a))
	return true
}
