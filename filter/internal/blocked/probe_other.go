//go:build !amd64 || purego

package blocked

// HasKey reports whether all the bits of a key are set.
func (a *Array) HasKey(key string) bool { return a.hasKeyGo(key) }

// AddKey sets the bits of a key, and reports whether any was clear.
func (a *Array) AddKey(key string) bool { return a.addKeyGo(key) }

// Has is HasKey for each of the hashes.
func (a *Array) Has(hashes []uint64, found []bool) { a.hasGo(hashes, found) }

// Add is AddKey for each of the hashes in turn. It returns how many were new.
func (a *Array) Add(hashes []uint64, fresh []bool) uint64 { return a.addGo(hashes, fresh) }

// HashAndPrefetch hashes keys into the start of hashes, which it returns, and asks
// for their blocks.
func (a *Array) HashAndPrefetch(keys []string, hashes []uint64) []uint64 {
	return a.hashAndPrefetchGo(keys, hashes)
}
