package delta

import (
	"context"
	"io"

	"github.com/zeebo/xxh3"

	"github.com/hashloom/hashloom/delta/internal/blocksum"
	"github.com/hashloom/hashloom/internal/stream"
)

// Create writes to w the delta that turns the file with this signature into updated.
func Create(ctx context.Context, w io.Writer, signature *Signature, updated io.Reader) error {
	m := matcher{Signature: signature, out: newEncoder(w), letdowns: make([]uint16, signature.blocks)}
	digest := xxh3.New()
	for ended := false; !ended; {
		err := ctx.Err()
		if err != nil {
			return err
		}
		kept := copy(m.data, m.data[m.at:])
		if m.data, ended, err = stream.Fill(updated, m.data[:kept], kept+max(readSize, m.span())); err != nil {
			return err
		}
		_, _ = digest.Write(m.data[kept:])
		m.read += int64(len(m.data) - kept)
		m.at, m.written = 0, 0
		if m.matchBlocks(); ended {
			m.matchEnd()
		}
		if m.writeLiteral(); m.out.err != nil {
			return m.out.err
		}
	}
	return m.out.end(digest.Sum128().Bytes())
}

// A matcher finds the old file's blocks in the new file, at every offset.
type matcher struct {
	*Signature
	out *encoder

	data    []byte // the part of the new file at hand
	written int    // the bytes of data that are in the delta
	at      int    // where the window starts
	read    int64  // of the whole file

	// next is the block after the last one found. Among equal blocks it is the best,
	// since it makes a copy longer.
	next int
	// letdowns counts, at the first block with a weak sum, the times in a row that the
	// strong sum then differed.
	letdowns []uint16
	// retryAt is the offset from which a weak sum past our patience gets another chance.
	retryAt int64
	digests [blocksum.Lanes]blocksum.Digest
}

// patience is the number of letdowns after which a weak sum is mostly ignored.
// Otherwise periodic data could cost a strong sum at every offset. Chance alone
// gives one for each 4 GiB.
func (m *matcher) patience() uint16 { return uint16(min(16+m.read>>30, 1<<15)) }

// promising reports whether a window with this weak sum deserves a strong one.
func (m *matcher) promising(weak uint32) bool {
	if !m.filter.Has(weak) {
		return false
	}
	block := m.first(weak)
	return block != noBlock && (m.letdowns[block] < m.patience() || m.offset() >= m.retryAt)
}

// offset returns where the window is in the new file.
func (m *matcher) offset() int64 { return m.read - int64(len(m.data)-m.at) }

// matchBlocks moves on until less than a block of data is left.
func (m *matcher) matchBlocks() {
	last := len(m.data) - m.blockSize
	for m.at <= last {
		weak := m.weak.Sum(m.data[m.at:][:m.blockSize])
		found := (m.at == m.written && m.hasWeak(m.next, weak) || m.promising(weak)) && m.takeRun(weak)
		for !found {
			if m.at == last {
				m.at++
				return
			}
			var moved int
			moved, weak = m.weak.Slide(weak, m.data[m.at:], m.blockSize, m.filter)
			m.at += moved
			found = m.promising(weak) && m.takeRun(weak)
		}
	}
}

// takeRun copies the window and the blocks after it, for as long as they are in
// the old file, and reports whether the first was. It trusts weak sums until it has
// enough blocks to take their strong sums at once.
func (m *matcher) takeRun(first uint32) bool {
	weaks, n := [blocksum.Lanes]uint32{first}, 1
	rest := m.data[m.at:]
	guess := m.next
	if !m.hasWeak(guess, first) {
		guess = m.first(first)
	}
	for ; n < len(weaks) && (n+1)*m.blockSize <= len(rest); n++ {
		weaks[n] = m.weak.Sum(rest[n*m.blockSize:][:m.blockSize])
		if !m.hasWeak(guess+n, weaks[n]) && !m.promising(weaks[n]) {
			break
		}
	}
	m.strong(m.digests[:n], rest, m.blockSize)
	for i, weak := range weaks[:n] {
		block := m.next
		if strong := m.digests[i][:]; !m.has(block, weak, strong) {
			letdowns := &m.letdowns[m.first(weak)]
			if block = m.find(weak, strong); block == noBlock {
				*letdowns, m.retryAt = min(*letdowns+1, m.patience()), m.offset()+blocksum.Lanes*int64(m.blockSize)
				return i > 0
			}
			*letdowns = 0
		}
		m.writeCopy(block, m.blockSize)
	}
	return true
}

// matchEnd looks for the old file's last block, which may be short, at the end of
// the new file.
func (m *matcher) matchEnd() {
	rest, last, tries := m.data[m.at:], m.blocks-1, m.patience()
	for start, weak := range m.weak.Suffixes(rest) {
		if !m.hasWeak(last, weak) {
			continue
		}
		if m.strong(m.digests[:1], rest[start:], len(rest)-start); m.has(last, weak, m.digests[0][:]) {
			m.at += start
			m.writeCopy(last, len(rest)-start)
			return
		}
		if tries--; tries == 0 {
			break
		}
	}
	m.at = len(m.data)
}

// writeLiteral writes what the window has passed.
func (m *matcher) writeLiteral() {
	m.out.literal(m.data[m.written:m.at])
	m.written = m.at
}

// writeCopy writes the window as a copy of a block, and moves past it.
func (m *matcher) writeCopy(block, length int) {
	m.writeLiteral()
	m.out.copy(uint64(block)*uint64(m.blockSize), uint64(length))
	m.at += length
	m.written, m.next = m.at, block+1
}
