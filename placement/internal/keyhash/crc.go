package keyhash

import (
	"encoding/binary"
	"hash/crc32"
	"math/bits"

	"github.com/hashloom/hashloom/internal/view"
)

// A crc works through eight bytes at a time. Package crc32 does too, but a key
// passed to it escapes, and it takes the last few bytes one by one.
//
// Row i holds the remainder of each byte followed by i zeros.
type crc [8][256]uint32

var (
	ieee = newCRC(func(b int) uint32 { return crc32.IEEETable[b] })
	// XMODEM shifts the other way; with its two bytes swapped it fits the same loop.
	xmodem = newCRC(func(b int) uint32 {
		remainder := uint16(b) << 8
		for range 8 {
			remainder = remainder<<1 ^ remainder>>15*0x1021
		}
		return uint32(bits.ReverseBytes16(remainder))
	})
)

func newCRC(remainder func(b int) uint32) *crc {
	var c crc
	for b := range 256 {
		c[0][b] = remainder(b)
	}
	for row := 1; row < len(c); row++ {
		for b, above := range c[row-1] {
			c[row][b] = above>>8 ^ c[0][byte(above)]
		}
	}
	return &c
}

func crc16(key string) uint16 { return bits.ReverseBytes16(uint16(xmodem.update(0, key))) }

func (c *crc) update(state uint32, key string) uint32 {
	rest := view.Bytes(key)
	for ; len(rest) >= 8; rest = rest[8:] {
		word := binary.LittleEndian.Uint64(rest) ^ uint64(state)
		state = c.low(word) ^ c.high(word)
	}
	// Zeros in front leave a remainder as it is, so the last bytes make a word too.
	word := (lastBytes(key, len(rest)) ^ uint64(state)) << 8 << ((7 - len(rest)) * 8 & 63)
	return uint32(uint64(state)>>(len(rest)*8&63)) ^ c.low(word) ^ c.high(word)
}

// low and high are two functions so that each is small enough to inline.
func (c *crc) low(word uint64) uint32 {
	return c[7][byte(word)] ^ c[6][byte(word>>8)] ^ c[5][byte(word>>16)] ^ c[4][byte(word>>24)]
}

func (c *crc) high(word uint64) uint32 {
	return c[3][byte(word>>32)] ^ c[2][byte(word>>40)] ^ c[1][byte(word>>48)] ^ c[0][byte(word>>56)]
}
