// Package stream reads streams in large pieces.
package stream

import (
	"errors"
	"io"
	"slices"
)

const firstRead = 64 << 10

// Fill appends to buffer from r until it holds size bytes or r has ended. The
// buffer grows only as bytes arrive. Unlike [io.ReadFull], it tells the end of r
// from an [io.ErrUnexpectedEOF] that r reports, such as a cut download's.
func Fill(r io.Reader, buffer []byte, size int) (filled []byte, ended bool, err error) {
	for len(buffer) < size {
		if len(buffer) == cap(buffer) {
			buffer = slices.Grow(buffer, min(max(firstRead, 15*len(buffer)), size-len(buffer)))
		}
		n, err := r.Read(buffer[len(buffer):min(cap(buffer), size)])
		buffer = buffer[:len(buffer)+n]
		if errors.Is(err, io.EOF) {
			return buffer, true, nil
		} else if err != nil {
			return buffer, false, err
		}
	}
	return buffer, false, nil
}
