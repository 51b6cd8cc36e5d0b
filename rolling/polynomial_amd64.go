//go:build !purego

package rolling

import "github.com/hashloom/hashloom/internal/cpu"

func (p *Polynomial) slideLanes(in, out []byte, hashes []uint64) (done int) {
	var state [16]uint64
	// With an odd number of words in a lane, the lanes fall in different sets of the cache.
	size, lane := len(p.window.bytes), (len(in)/len(state)/8-1|1)*8
	if cpu.Active != cpu.AVX512 || lane < size {
		return p.slideTwoLanes(in, out, hashes)
	}
	// Each lane starts from the hash of the window that ends the lane before. Vectors
	// take that window's whole words, with no bytes leaving.
	words := size &^ 7
	for i := range state {
		for _, b := range in[(i+1)*lane-size : (i+1)*lane-words] {
			state[i] = product(state[i], p.base) + uint64(b)
		}
		state[i] = reduce(state[i])
		hashes[(i+1)*lane-1] = state[i]
	}
	if first := lane - words; words > 0 {
		slideAVX512(&state, &in[first], &in[first], &hashes[first], lane, words, p.base, 0)
	}
	state[0] = reduce(p.hash)
	for i := 1; i < len(state); i++ {
		state[i] = hashes[i*lane-1]
	}
	slideAVX512(&state, &in[0], &out[0], &hashes[0], lane, lane, p.base, p.leaving[1])
	done = len(state) * lane
	p.hash = hashes[done-1]
	return done
}
