package rolling

// PolynomialConfig describes a [Polynomial].
type PolynomialConfig struct {
	// Window is the number of bytes hashed, or 0 for [DefaultWindow].
	Window int
	// Base is from 256 to 2^60-1, or 0 for a random one.
	Base uint64
}

// A Polynomial is the hash of the latest bytes of a stream, equal to what
// [Prefixes] gives for them with the same base. The window starts full of zeros.
type Polynomial struct {
	window  window
	base    uint64
	hash    uint64      // not reduced
	leaving [256]uint64 // -b * base^Window
}

// NewPolynomial returns a polynomial hash at the start of a stream.
func NewPolynomial(config PolynomialConfig) (*Polynomial, error) {
	window, err := newWindow(config.Window)
	if err != nil {
		return nil, err
	}
	base, err := chooseBase(config.Base)
	if err != nil {
		return nil, err
	}
	p := &Polynomial{window: window, base: base}
	weight := Modulus - power(base, len(window.bytes))
	for b := range p.leaving {
		p.leaving[b] = reduce(product(uint64(b), weight))
	}
	return p, nil
}

// Base returns the base, with which other hashes can be made comparable.
func (p *Polynomial) Base() uint64 { return p.base }

// Reset goes back to the start of a stream.
func (p *Polynomial) Reset() {
	clear(p.window.bytes)
	p.hash = 0
}

// Roll slides the window onto b and returns its hash.
func (p *Polynomial) Roll(b byte) uint64 {
	p.hash = product(p.hash, p.base) + (p.leaving[p.window.push(b)] + uint64(b))
	return reduce(p.hash)
}

// RollBatch sets hashes[i] to Roll(data[i]) for all of data.
func (p *Polynomial) RollBatch(data []byte, hashes []uint64) { p.window.pushAll(data, hashes, p.slide) }

func (p *Polynomial) slide(in, out []byte, hashes []uint64) {
	done := p.slideLanes(in, out, hashes)
	hash, base := p.hash, p.base
	out, hashes = out[:len(in)], hashes[:len(in)]
	for i := done; i < len(in); i++ {
		hash = product(hash, base) + (p.leaving[out[i]] + uint64(in[i]))
		hashes[i] = reduce(hash)
	}
	p.hash = hash
}

const laneBytes = 1 << 10

// slideTwoLanes works on two lanes at once, since each product waits for the last,
// and returns how far it got. The second lane starts by hashing a whole window.
func (p *Polynomial) slideTwoLanes(in, out []byte, hashes []uint64) (done int) {
	size := len(p.window.bytes)
	for ; size <= laneBytes/2 && done+2*laneBytes <= len(in); done += 2 * laneBytes {
		in, out, hashes := (*[2 * laneBytes]byte)(in[done:]), (*[2 * laneBytes]byte)(out[done:]), (*[2 * laneBytes]uint64)(hashes[done:])
		first, second, base := p.hash, uint64(0), p.base
		for _, b := range in[laneBytes-size : laneBytes] {
			second = product(second, base) + uint64(b)
		}
		for i := range laneBytes {
			first = product(first, base) + (p.leaving[out[i]] + uint64(in[i]))
			hashes[i] = reduce(first)
			second = product(second, base) + (p.leaving[out[laneBytes+i]] + uint64(in[laneBytes+i]))
			hashes[laneBytes+i] = reduce(second)
		}
		p.hash = second
	}
	return done
}
