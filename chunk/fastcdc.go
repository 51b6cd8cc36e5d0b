package chunk

import (
	"math/bits"
	"sync"

	"github.com/hashloom/hashloom/rolling"
)

// reach is the number of latest bytes that the masks' bits of a gear hash depend on.
const reach = 48

// gearTables holds the table of the gear hash in the forms that the loops want.
type gearTables struct {
	shifted [4]rolling.Table     // to the left, by the index
	planes  [reach / 8][256]byte // byte i of each word
}

var gear = sync.OnceValue(func() *gearTables {
	var t gearTables
	for b, word := range rolling.DefaultTable() {
		for i := range t.shifted {
			t.shifted[i][b] = word << i
		}
		for i := range t.planes {
			t.planes[i][b] = byte(word >> (8 * i))
		}
	}
	return &t
})

// roll takes hash through data until it passes the mask. It returns the number of
// bytes that took, or else 0 and the hash at the end.
func (t *gearTables) roll(hash uint64, data []byte, mask uint64) (int, uint64) {
	// Shifting words and masks in place of the hash leaves one addition a byte.
	i, mask1, mask2, mask3 := 0, mask<<1, mask<<2, mask<<3
	for ; i < len(data)-3; i += 4 {
		if hash = hash<<4 + t.shifted[3][data[i]]; hash&mask3 == 0 {
			return i + 1, 0
		}
		if hash += t.shifted[2][data[i+1]]; hash&mask2 == 0 {
			return i + 2, 0
		}
		if hash += t.shifted[1][data[i+2]]; hash&mask1 == 0 {
			return i + 3, 0
		}
		if hash += t.shifted[0][data[i+3]]; hash&mask == 0 {
			return i + 4, 0
		}
	}
	for ; i < len(data); i++ {
		if hash = hash<<1 + t.shifted[0][data[i]]; hash&mask == 0 {
			return i + 1, 0
		}
	}
	return 0, hash
}

// With fewer bits in both masks, marking would mark too much to save time.
const minCommonBits = 8

type gearCutter struct {
	*Chunker
	*gearTables
	marking bool
	stretch *stretch // the one marked last
}

func newGearCutter(c *Chunker) *gearCutter {
	return &gearCutter{Chunker: c, gearTables: gear(), marking: canMark() && bits.OnesCount64(c.strict&c.loose) >= minCommonBits}
}

func (c *gearCutter) cut(data []byte, start, least, average, limit int) int {
	if start == 0 && c.stretch != nil {
		c.stretch.end = 0
	}
	// The hash starts from 0 at least, and has forgotten that by settled.
	settled := limit
	if c.marking {
		settled = least + reach
	}
	hash := uint64(0)
	for at := least; at < limit; {
		mask, end := c.strict, average
		if at >= average {
			mask, end = c.loose, limit
		}
		var n int
		switch {
		case at < settled:
			end = min(end, settled)
			n, hash = c.roll(hash, data[at:end], mask)
		case c.cover(data, at):
			end = min(end, c.stretch.end)
			n = c.stretch.find(c.gearTables, data, at, end, mask)
		default:
			n, _ = c.roll(c.hashBefore(data, at), data[at:end], mask)
		}
		if n > 0 {
			return at + n
		}
		at = end
	}
	return limit
}

// cover makes the marked stretch one that holds data[at], if enough data is left.
func (c *gearCutter) cover(data []byte, at int) bool {
	switch {
	case c.stretch != nil && at < c.stretch.end:
		return true
	case len(data)-at < stretchBytes:
		return false
	case c.stretch == nil:
		c.stretch = new(stretch)
	}
	c.stretch.mark(c.gearTables, data, at, c.strict&c.loose)
	return true
}

func (t *gearTables) hashBefore(data []byte, at int) (hash uint64) {
	for _, b := range data[at-reach : at] {
		hash = hash<<1 + t.shifted[0][b]
	}
	return hash
}
