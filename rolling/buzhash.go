package rolling

import "math/bits"

// BuzhashConfig describes a [Buzhash].
type BuzhashConfig struct {
	// Window is the number of bytes hashed, or 0 for [DefaultWindow]. With a multiple
	// of 64, every run of one byte hashes to all zeros or all ones.
	Window int
	// Table is nil for [DefaultTable].
	Table *Table
}

// A Buzhash is the XOR of the table's words for the latest bytes of a stream,
// each rotated left by its age. The window starts full of zeros.
type Buzhash struct {
	entering, leaving Table
	window            window
	hash, start       uint64
}

// NewBuzhash returns a buzhash at the start of a stream.
func NewBuzhash(config BuzhashConfig) (*Buzhash, error) {
	window, err := newWindow(config.Window)
	if err != nil {
		return nil, err
	}
	h := &Buzhash{window: window, entering: chooseTable(config.Table)}
	for b, word := range h.entering {
		h.leaving[b] = bits.RotateLeft64(word, len(window.bytes))
	}
	for age := range len(window.bytes) % 128 { // two full turns cancel
		h.start ^= bits.RotateLeft64(h.entering[0], age)
	}
	h.hash = h.start
	return h, nil
}

// Reset goes back to the start of a stream.
func (h *Buzhash) Reset() {
	clear(h.window.bytes)
	h.hash = h.start
}

// Roll slides the window onto b and returns its hash.
func (h *Buzhash) Roll(b byte) uint64 {
	h.hash = bits.RotateLeft64(h.hash, 1) ^ h.change(b, h.window.push(b))
	return h.hash
}

// RollBatch sets hashes[i] to Roll(data[i]) for all of data.
func (h *Buzhash) RollBatch(data []byte, hashes []uint64) { h.window.pushAll(data, hashes, h.slide) }

func (h *Buzhash) change(in, out byte) uint64 { return h.entering[in] ^ h.leaving[out] }

func (h *Buzhash) slide(in, out []byte, hashes []uint64) {
	hash := h.hash
	out, hashes = out[:len(in)], hashes[:len(in)]
	for i, b := range in {
		hash = bits.RotateLeft64(hash, 1) ^ h.change(b, out[i])
		hashes[i] = hash
	}
	h.hash = hash
}
