package geohash

import "github.com/hashloom/hashloom/internal/cpu"

// spreads holds each number with a zero put before each of its bits.
var spreads = func() (table [1 << 11]uint32) {
	for n := 1; n < len(table); n++ {
		table[n] = table[n/2]<<2 | uint32(n%2)
	}
	return table
}()

func spread(n uint32) uint64 {
	return uint64(spreads[n>>22])<<44 | uint64(spreads[n>>11%2048])<<22 | uint64(spreads[n%2048])
}

func interleave(x, y uint32) uint64 { return spread(x)<<1 | spread(y) }

// deinterleave swaps ever wider groups of bits, until the odd ones fill the high word.
func deinterleave(hash uint64) (x, y uint32) {
	swap := func(shift int, mask uint64) {
		differences := (hash ^ hash>>shift) & mask
		hash ^= differences | differences<<shift
	}
	swap(1, 0x2222222222222222)
	swap(2, 0x0c0c0c0c0c0c0c0c)
	swap(4, 0x00f000f000f000f0)
	swap(8, 0x0000ff000000ff00)
	swap(16, 0x00000000ffff0000)
	return uint32(hash >> 32), uint32(hash)
}

// EncodeInt returns the geohash of a point in 64 bits. Its top bits are those of
// every coarser cell, so it is a sort key for the ranges of [Cover].
func EncodeInt(lat, lon float64) (uint64, error) {
	// The kernel chooses the path, so that this is inlined: a second call would cost
	// as much as the work.
	return encodeInt(lat, lon, uint8(cpu.Active))
}

// encodeIntGo has the kernel's arguments, so that the kernel can jump here.
//
//nolint:unused // on amd64 only the assembly refers to it
func encodeIntGo(lat, lon float64, _ uint8) (uint64, error) {
	x, y := rawColumn(lon), rawRow(lat)
	if (x|y)>>32 != 0 {
		if err := (Point{lat, lon}).Validate(); err != nil {
			return 0, err
		}
		x, y = uint64(capped(x)), uint64(capped(y))
	}
	return spread(uint32(x))<<1 | spread(uint32(y)), nil
}

// DecodeInt returns the centre of the cell that a 64-bit geohash names.
func DecodeInt(hash uint64) Point {
	x, y := deinterleave(hash)
	return Cell{x, y, MaxBits}.Centre()
}
