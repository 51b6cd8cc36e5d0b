//go:build purego

package hashtable

// With this tag, package maphash works by reflection: it allocates, and panics on a
// nil interface.
const reflectiveMaphash = true
