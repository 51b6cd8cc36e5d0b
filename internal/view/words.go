package view

import "unsafe"

// Memory returns the bytes of words, in the order of this machine.
func Memory(words []uint64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 8*len(words))
}
