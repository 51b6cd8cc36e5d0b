package chunk

import "github.com/hashloom/hashloom/rolling"

// With a multiple of 64, a run of any one byte would hash to all zeros or all ones.
const buzhashWindow = 63

type buzhashCutter struct {
	*Chunker
	hash   *rolling.Buzhash
	hashes [1024]uint64
}

func newBuzhashCutter(c *Chunker) *buzhashCutter {
	hash, _ := rolling.NewBuzhash(rolling.BuzhashConfig{Window: buzhashWindow}) // the window is valid
	return &buzhashCutter{Chunker: c, hash: hash}
}

func (c *buzhashCutter) cut(data []byte, _, least, average, limit int) int {
	c.hash.RollBatch(data[least-buzhashWindow:least], c.hashes[:])
	for at := least; at < limit; {
		mask, end := c.strict, average
		if at >= average {
			mask, end = c.loose, limit
		}
		batch := data[at:min(at+len(c.hashes), end)]
		c.hash.RollBatch(batch, c.hashes[:])
		for i, hash := range c.hashes[:len(batch)] {
			if hash&mask == 0 {
				return at + i + 1
			}
		}
		at += len(batch)
	}
	return limit
}
