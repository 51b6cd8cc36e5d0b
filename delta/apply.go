package delta

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/zeebo/xxh3"

	"github.com/hashloom/hashloom/internal/stream"
)

// Apply writes to w the file that delta makes of old. It reports whether the result
// was verified: rdiff's deltas have no digest, and turn a wrong old file into a
// wrong result without an error.
//
// A mismatch shows only at the end, so after any error discard what was written.
func Apply(ctx context.Context, w io.Writer, old io.ReaderAt, delta io.Reader) (verified bool, err error) {
	p := patcher{ctx: ctx, w: w, old: old, delta: bufio.NewReaderSize(delta, 64<<10), digest: xxh3.New()}
	head, _, err := stream.Fill(p.delta, nil, magicSize)
	if err != nil {
		return false, err
	}
	if magicOf(head) != deltaMagic {
		return false, wrongFile(ErrNotDelta, head)
	}
	p.pending = make([]byte, 0, readSize)
	digestRequired := false
	for first := true; ; first = false {
		c, err := p.readCommand()
		switch {
		case err != nil:
			return false, err
		case c.op == opEnd:
			return p.finish(digestRequired)
		case first:
			digestRequired = c.widerThanNeeded()
		}
		if err := p.run(c); err != nil {
			return false, err
		}
	}
}

type patcher struct {
	ctx     context.Context
	w       io.Writer
	old     io.ReaderAt
	delta   *bufio.Reader
	digest  *xxh3.Hasher
	pending []byte // output that is not yet written
}

type command struct {
	op             byte
	offset, length uint64
}

func (c command) widerThanNeeded() bool {
	return c.op == opLiteral+widest && c.length <= math.MaxUint32 ||
		c.op == opCopy+4*widest+widest && min(c.offset, c.length) <= math.MaxUint32
}

func (p *patcher) readCommand() (c command, err error) {
	switch c.op, err = p.delta.ReadByte(); {
	case err != nil:
		return c, cutShort(err, "it has no end command")
	case c.op == opEnd:
		return c, nil
	case c.op <= maxShortLength:
		c.length = uint64(c.op)
	case c.op < opCopy:
		c.length, err = p.readField(c.op - opLiteral)
	case c.op < opReserved:
		if c.offset, err = p.readField((c.op - opCopy) / 4); err == nil {
			c.length, err = p.readField((c.op - opCopy) % 4)
		}
	default:
		return c, damaged("delta", "it has the unknown command %#x", c.op)
	}
	switch {
	case err != nil:
		return c, cutShort(err, "it ends within a command")
	case c.length == 0:
		return c, damaged("delta", "a command has the length 0")
	case c.length > math.MaxInt64 || c.offset > math.MaxInt64-c.length:
		return c, damaged("delta", "a command reaches beyond 2^63 bytes")
	}
	return c, nil
}

func (p *patcher) readField(width byte) (value uint64, err error) {
	for i := 0; i < 1<<width && err == nil; i++ {
		var b byte
		b, err = p.delta.ReadByte()
		value = value<<8 | uint64(b)
	}
	return value, err
}

// cutShort explains an end of the delta, and passes other errors on.
func cutShort(err error, how string) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return damaged("delta", "%s", how)
	}
	return err
}

// run reads a command's bytes straight into the pending output.
func (p *patcher) run(c command) error {
	for done := uint64(0); done < c.length; {
		if len(p.pending) == cap(p.pending) {
			if err := p.flush(); err != nil {
				return err
			}
		}
		room := p.pending[len(p.pending):cap(p.pending)]
		room = room[:min(uint64(len(room)), c.length-done)]
		if c.op < opCopy {
			if _, err := io.ReadFull(p.delta, room); err != nil {
				return cutShort(err, "it ends within a literal")
			}
		} else if n, err := p.old.ReadAt(room, int64(c.offset+done)); n < len(room) {
			if errors.Is(err, io.EOF) {
				return fmt.Errorf("a copy of %d bytes from offset %d goes past the end of the old file: %w", c.length, c.offset, ErrMismatch)
			}
			return err
		}
		p.pending, done = p.pending[:len(p.pending)+len(room)], done+uint64(len(room))
	}
	return nil
}

func (p *patcher) flush() error {
	if err := p.ctx.Err(); err != nil {
		return err
	}
	_, _ = p.digest.Write(p.pending)
	_, err := p.w.Write(p.pending)
	p.pending = p.pending[:0]
	return err
}

// finish checks the result against the trailer, and only then writes the last of it.
func (p *patcher) finish(digestRequired bool) (verified bool, err error) {
	trailer, err := p.lastBytes()
	if err != nil {
		return false, err
	}
	_, _ = p.digest.Write(p.pending)
	digest := p.digest.Sum128().Bytes()
	n := min(len(trailer), len(trailerTag))
	tagged := n > 0 && string(trailer[:n]) == trailerTag[:n]
	switch {
	case tagged && len(trailer) < trailerSize || digestRequired && !tagged:
		return false, damaged("delta", "it does not end in the digest that it should")
	case tagged && !bytes.Equal(trailer[len(trailerTag):], digest[:]):
		return false, fmt.Errorf("the result does not match the delta's digest: %w", ErrMismatch)
	}
	_, err = p.w.Write(p.pending)
	return tagged && err == nil, err
}

// lastBytes returns the end of the delta, up to a trailer's size. Damage can make
// an end command of any byte, so the trailer need not come right after one.
func (p *patcher) lastBytes() (last []byte, err error) {
	for ended := false; !ended && err == nil; {
		if err = p.ctx.Err(); err == nil {
			last, ended, err = stream.Fill(p.delta, last, 4<<10)
			last = last[:copy(last, last[max(len(last)-trailerSize, 0):])]
		}
	}
	return last, err
}
