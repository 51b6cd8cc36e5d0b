package hashtable

import (
	"hash/maphash"
	"reflect"
	"unsafe"

	"github.com/hashloom/hashloom/internal/mixhash"
)

var (
	secret    = mixhash.Random()
	otherSeed = maphash.MakeSeed()
)

// A keyKind says how keys are hashed.
type keyKind uint8

const (
	otherKeys keyKind = iota
	integerKeys
	stringKeys
)

func kindOf[K comparable]() keyKind {
	switch kind := reflect.TypeFor[K]().Kind(); {
	case kind == reflect.String:
		return stringKeys
	case kind >= reflect.Int && kind <= reflect.Uintptr && unsafe.Sizeof(*new(K)) >= 4:
		return integerKeys
	}
	return otherKeys
}

// The tests of size are constant, so each type of key keeps only its own case.
func (m *Map[K, V]) hash(key K) uint64 {
	switch size := unsafe.Sizeof(key); {
	case size == 8 && m.kind == integerKeys:
		return scramble(*(*uint64)(unsafe.Pointer(&key)), m.seed)
	case size == 4 && m.kind == integerKeys:
		return scramble(uint64(*(*uint32)(unsafe.Pointer(&key))), m.seed)
	case size == unsafe.Sizeof("") && m.kind == stringKeys:
		return reseed(secret.Sum(*(*string)(unsafe.Pointer(&key))), m.seed)
	}
	return reseed(maphash.Comparable(otherSeed, key), m.seed)
}

// reseed gives a good hash an order of the table's own.
func reseed(hash, seed uint64) uint64 { return (hash ^ seed) * 0xd6e8feb86659fd93 }

// scramble hashes any word. One product would leave patterns in the keys, such as
// a common stride, as runs of slots.
func scramble(word, seed uint64) uint64 {
	return mixhash.Fold(mixhash.Fold(word^seed, 0x9e3779b97f4a7c15), 0xd6e8feb86659fd93)
}

// isNaN reports whether key is one that no lookup can find.
func isNaN[K comparable](key K) bool { return key != key } //nolint:gocritic // that is the test
