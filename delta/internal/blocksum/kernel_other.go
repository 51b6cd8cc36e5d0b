//go:build !amd64 || purego

package blocksum

func blake2bVector([]Digest, []byte, int) (done int) { return 0 }

func md4Vector([]Digest, []byte, int) (done int) { return 0 }

func runningSums(data []byte) (low, high uint32) { return runningSumsGo(0, 0, data) }

func polynomial(data []byte) uint32 { return polynomialGo(0, data) }
