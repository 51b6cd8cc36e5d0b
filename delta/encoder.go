package delta

import (
	"bufio"
	"encoding/binary"
	"io"
	"math"
	"math/bits"
)

// An encoder writes the commands of a delta, joining copies that follow on.
type encoder struct {
	w              *bufio.Writer
	err            error
	started        bool
	offset, length uint64 // of the copy that is still growing
}

func newEncoder(w io.Writer) *encoder {
	e := &encoder{w: bufio.NewWriterSize(w, 64<<10)}
	e.write(binary.BigEndian.AppendUint32(nil, deltaMagic))
	return e
}

// write relies on a bufio.Writer to repeat its first error.
func (e *encoder) write(p []byte) { _, e.err = e.w.Write(p) }

// width returns w such that a field of 1<<w bytes holds the value. The first
// command's fields are wider than needed, which says that a digest must follow.
func (e *encoder) width(value uint64) byte {
	if !e.started {
		return widest
	}
	return byte(bits.Len(uint(bits.Len64(value|1)-1) / 8))
}

func (e *encoder) command(op byte, fields ...uint64) {
	command := append(e.w.AvailableBuffer(), op)
	for _, value := range fields {
		for i := 1<<e.width(value) - 1; i >= 0; i-- {
			command = append(command, byte(value>>(8*i)))
		}
	}
	e.write(command)
	e.started = true
}

func (e *encoder) literal(data []byte) {
	length := uint64(len(data))
	if length == 0 {
		return
	}
	if e.flushCopy(); length <= maxShortLength && e.started {
		e.command(byte(length))
	} else {
		e.command(opLiteral+e.width(length), length)
	}
	e.write(data)
}

func (e *encoder) copy(offset, length uint64) {
	// A first command that needed both its wide fields could be rdiff's.
	ambiguous := !e.started && min(e.offset, e.length+length) > math.MaxUint32
	if offset != e.offset+e.length || ambiguous {
		e.flushCopy()
		e.offset = offset
	}
	e.length += length
}

func (e *encoder) flushCopy() {
	if e.length > 0 {
		e.command(opCopy+4*e.width(e.offset)+e.width(e.length), e.offset, e.length)
	}
	e.offset, e.length = 0, 0
}

func (e *encoder) end(digest [16]byte) error {
	e.flushCopy()
	e.command(opEnd)
	e.write(append([]byte(trailerTag), digest[:]...))
	return e.w.Flush()
}
