//go:build !purego

package blocked

import (
	"unsafe"

	"github.com/hashloom/hashloom/internal/cpu"
	"github.com/hashloom/hashloom/internal/mixhash"
	"github.com/hashloom/hashloom/internal/prefetch"
)

// A recipe lets one kernel serve both layouts. It sees a block as sixteen words
// of 32 bits, and sets bit x*salt>>shift ^ flip of each, or none if that is 32 or
// more. The two words of a wide lane share a salt, and one has the flip 32.
type recipe struct {
	salts, shifts, flips, ones [16]uint32
	secret                     mixhash.Secret
	_                          [32]byte // to a whole number of cache lines
}

var recipes = func() *[2]recipe {
	var wide, narrow recipe
	for i := range salts {
		wide.salts[i], wide.shifts[i], wide.flips[i], wide.ones[i] = salts[i&^1], 26, uint32(i&1)*32, 1
		narrow.salts[i], narrow.shifts[i], narrow.ones[i] = salts[i], 27, 1
	}
	wide.secret, narrow.secret = Secret, Secret
	return &[2]recipe{wide, narrow}
}()

func (a *Array) recipe() *uint32 { return &recipes[a.Lanes>>4&1].salts[0] }

func oneStripe(key string) bool {
	return uint(len(key)-mixhash.MinStripe) <= mixhash.MaxStripe-mixhash.MinStripe
}

// HasKey reports whether all the bits of a key are set.
func (a *Array) HasKey(key string) bool {
	switch {
	case !oneStripe(key) || cpu.Active == cpu.Plain:
		return a.hasKeyGo(key)
	case cpu.Active == cpu.AVX512:
		return hasKeyAVX512(&a.Blocks, a.recipe(), key)
	default:
		return hasKeyAVX2(&a.Blocks, a.recipe(), key)
	}
}

// AddKey sets the bits of a key, and reports whether any was clear.
func (a *Array) AddKey(key string) bool {
	switch {
	case !oneStripe(key) || cpu.Active == cpu.Plain:
		return a.addKeyGo(key)
	case cpu.Active == cpu.AVX512:
		return addKeyAVX512(&a.Blocks, a.recipe(), key)
	default:
		return addKeyAVX2(&a.Blocks, a.recipe(), key)
	}
}

// Has is HasKey for each of the hashes.
func (a *Array) Has(hashes []uint64, found []bool) {
	switch found = found[:len(hashes)]; cpu.Active {
	case cpu.AVX512:
		hasAVX512(&a.Blocks, a.recipe(), hashes, found)
	case cpu.AVX2:
		hasAVX2(&a.Blocks, a.recipe(), hashes, found)
	default:
		a.hasGo(hashes, found)
	}
}

// Add is AddKey for each of the hashes in turn. It returns how many were new.
func (a *Array) Add(hashes []uint64, fresh []bool) uint64 {
	switch fresh = fresh[:len(hashes)]; cpu.Active {
	case cpu.AVX512:
		return addAVX512(&a.Blocks, a.recipe(), hashes, fresh)
	case cpu.AVX2:
		return addAVX2(&a.Blocks, a.recipe(), hashes, fresh)
	default:
		return a.addGo(hashes, fresh)
	}
}

// HashAndPrefetch hashes keys into the start of hashes, which it returns, and asks
// for their blocks.
func (a *Array) HashAndPrefetch(keys []string, hashes []uint64) []uint64 {
	if cpu.Active == cpu.Plain {
		return a.hashAndPrefetchGo(keys, hashes)
	}
	hashes = hashes[:len(keys)]
	for i := 0; i < len(keys); i++ {
		if i += hashStripes(&a.Blocks, a.recipe(), keys[i:], hashes[i:]); i < len(keys) {
			hashes[i] = Secret.Sum(keys[i])
			prefetch.Lines([]unsafe.Pointer{unsafe.Pointer(a.Block(hashes[i]))})
		}
	}
	return hashes
}
