//go:build !purego

package hashtable

const reflectiveMaphash = false
