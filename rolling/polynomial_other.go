//go:build !amd64 || purego

package rolling

func (p *Polynomial) slideLanes(in, out []byte, hashes []uint64) (done int) {
	return p.slideTwoLanes(in, out, hashes)
}
