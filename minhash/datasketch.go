package minhash

import (
	"crypto/sha1"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/hashloom/hashloom/internal/view"
)

const (
	mersennePrime = 1<<61 - 1
	leanHeader    = 8 + 4
)

// Datasketch makes the signatures that MinHash of Python's datasketch 1.10 makes
// with its default hash. They can be merged, compared and indexed like others, but
// not with those of a [Hasher], which is far faster. It is safe for concurrent use.
type Datasketch struct {
	seed uint32
	a, b []uint64
}

// NewDatasketch takes datasketch's num_perm and seed, which by default are 128 and 1.
func NewDatasketch(size int, seed uint32) (*Datasketch, error) {
	size, err := checkSize(size)
	if err != nil {
		return nil, err
	}
	d, random := &Datasketch{seed: seed}, newTwister(seed)
	for range size {
		d.a = append(d.a, random.belowPrime(1))
		d.b = append(d.b, random.belowPrime(0))
	}
	return d, nil
}

// Sign returns the signature of a set of items, in the memory of dst.
func (d *Datasketch) Sign(dst Signature, items []string) Signature {
	dst = dst[:0]
	for range d.a {
		dst = append(dst, math.MaxUint32)
	}
	for _, item := range items {
		d.Add(dst, item)
	}
	return dst
}

// Add adds an item to the set of a signature. It panics on one of another size.
func (d *Datasketch) Add(s Signature, item string) { d.AddBytes(s, view.Bytes(item)) }

// AddBytes is [Datasketch.Add] for bytes.
func (d *Datasketch) AddBytes(s Signature, item []byte) {
	mustMatch(len(s), len(d.a))
	digest := sha1.Sum(item)
	x := uint64(binary.LittleEndian.Uint32(digest[:]))
	for i := range s {
		s[i] = min(s[i], uint32((d.a[i]*x+d.b[i])%mersennePrime)) // it wraps at 64 bits, as in NumPy
	}
}

// AppendLean appends s as LeanMinHash.serialize writes it with byteorder="<".
func (d *Datasketch) AppendLean(dst []byte, s Signature) []byte {
	mustMatch(len(s), len(d.a))
	dst = binary.LittleEndian.AppendUint64(dst, uint64(d.seed))
	dst = binary.LittleEndian.AppendUint32(dst, uint32(len(s)))
	for _, value := range s {
		dst = binary.LittleEndian.AppendUint32(dst, value)
	}
	return dst
}

// ParseLean reads what [Datasketch.AppendLean] writes. It refuses a signature of
// another seed or size, since comparing with it would mean nothing.
func (d *Datasketch) ParseLean(data []byte) (Signature, error) {
	if len(data) < leanHeader {
		return nil, fmt.Errorf("a LeanMinHash has more than %d bytes", len(data))
	}
	seed, size := binary.LittleEndian.Uint64(data), binary.LittleEndian.Uint32(data[8:])
	if seed != uint64(d.seed) || size != uint32(len(d.a)) {
		return nil, fmt.Errorf("the LeanMinHash has seed %d and %d values, not seed %d and %d", seed, size, d.seed, len(d.a))
	}
	if want := leanHeader + 4*len(d.a); len(data) != want {
		return nil, fmt.Errorf("a LeanMinHash of %d values has %d bytes, not %d", size, want, len(data))
	}
	s := make(Signature, size)
	_, err := binary.Decode(data[leanHeader:], binary.LittleEndian, []uint32(s))
	return s, err
}

// A twister is MT19937, the generator of NumPy's RandomState.
type twister struct {
	state [624]uint32
	at    int
}

func newTwister(seed uint32) *twister {
	t := new(twister)
	for i := range t.state {
		t.state[i] = seed
		seed = 1812433253*(seed^seed>>30) + uint32(i+1)
	}
	return t
}

func (t *twister) next() uint64 {
	following := (t.at + 1) % len(t.state)
	y := t.state[t.at]&(1<<31) | t.state[following]&(1<<31-1)
	y = t.state[(t.at+397)%len(t.state)] ^ y>>1 ^ y&1*0x9908b0df
	t.state[t.at], t.at = y, following
	y ^= y >> 11
	y ^= y << 7 & 0x9d2c5680
	y ^= y << 15 & 0xefc60000
	return uint64(y ^ y>>18)
}

func (t *twister) belowPrime(least uint64) uint64 {
	for {
		if x := (t.next()<<32 | t.next()) & mersennePrime; x < mersennePrime-least {
			return least + x
		}
	}
}
