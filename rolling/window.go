package rolling

import (
	"cmp"
	"fmt"
)

// The default and the limit for the bytes in a window. The default is odd for the
// sake of [Buzhash].
const (
	DefaultWindow = 63
	MaxWindow     = 1 << 30
)

// A window is a ring of the latest bytes. It starts full of zeros.
type window struct {
	bytes  []byte
	oldest int
}

func newWindow(size int) (window, error) {
	if size < 0 || size > MaxWindow {
		return window{}, fmt.Errorf("the window must have from 1 to %d bytes, not %d", MaxWindow, size)
	}
	return window{bytes: make([]byte, cmp.Or(size, DefaultWindow))}, nil
}

// push adds a byte and returns the one that leaves.
func (w *window) push(in byte) (out byte) {
	i := w.oldest
	out, w.bytes[i] = w.bytes[i], in
	if i++; i == len(w.bytes) {
		i = 0
	}
	w.oldest = i
	return out
}

// pushAll adds data, and gives slide each run of bytes that enter beside those
// that leave and the place for their hashes.
func (w *window) pushAll(data []byte, hashes []uint64, slide func(in, out []byte, hashes []uint64)) {
	hashes = hashes[:len(data):len(hashes)]
	size := len(w.bytes)
	for done := 0; done < min(size, len(data)); {
		n := min(size-w.oldest, size-done, len(data)-done)
		leaving := w.bytes[w.oldest:][:n]
		slide(data[done:][:n], leaving, hashes[done:])
		copy(leaving, data[done:])
		done, w.oldest = done+n, (w.oldest+n)%size
	}
	if len(data) > size {
		slide(data[size:], data, hashes[size:])
		copy(w.bytes, data[len(data)-size:])
		w.oldest = 0
	}
}
