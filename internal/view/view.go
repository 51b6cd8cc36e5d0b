// Package view reads a value as another type without a copy, as strings for bytes,
// so that a key method and its Bytes twin share one body.
package view

import "unsafe"

// String returns b as a string, which is valid only while b is unchanged.
func String(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Bytes returns s as bytes, which must not be written to.
func Bytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }
