package delta

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"math/rand/v2"

	"github.com/hashloom/hashloom/delta/internal/blocksum"
	"github.com/hashloom/hashloom/internal/stream"
	"github.com/hashloom/hashloom/internal/view"
)

// MaxBlocks is the limit on the blocks of a signature that is read.
const MaxBlocks = math.MaxInt32 / 2

const noBlock = -1

// A Signature is an index of the blocks of an old file.
type Signature struct {
	layout
	records []byte
	blocks  int

	filter blocksum.Filter
	// slots is an open-addressed table of the first block with each weak sum.
	slots  []slot
	factor uint64
	// rivals holds, by record, the blocks that differ from that first one.
	rivals map[string]int
}

type slot struct {
	weak  uint32
	block uint32 // plus 1, or 0 if the slot is free
}

// ReadSignature reads a signature of any kind to its end.
func ReadSignature(r io.Reader) (*Signature, error) {
	header, _, err := stream.Fill(r, nil, headerSize)
	if err != nil {
		return nil, err
	}
	l, err := parseHeader(header)
	if err != nil {
		return nil, err
	}
	s := &Signature{layout: l}
	if s.records, err = io.ReadAll(r); err != nil {
		return nil, err
	}
	switch s.blocks = len(s.records) / s.recordSize(); {
	case len(s.records)%s.recordSize() != 0:
		return nil, damaged("signature", "it ends within the sums of block %d", s.blocks)
	case s.blocks > MaxBlocks:
		return nil, fmt.Errorf("the signature has more than the limit of %d blocks; make it with larger ones", MaxBlocks)
	}
	s.index()
	return s, nil
}

func parseHeader(header []byte) (layout, error) {
	sums, known := sumsWithMagic(magicOf(header))
	if !known {
		return layout{}, wrongFile(ErrNotSignature, header)
	}
	if len(header) < headerSize {
		return layout{}, damaged("signature", "it ends within its header")
	}
	blockSize, sumSize := binary.BigEndian.Uint32(header[4:]), binary.BigEndian.Uint32(header[8:])
	switch {
	case blockSize == 0 || blockSize > MaxBlockSize:
		return layout{}, damaged("signature", "its block size is %d, and must be from 1 B to %d MiB", blockSize, MaxBlockSize>>20)
	case sumSize > uint32(sums.maxSumSize):
		return layout{}, damaged("signature", "its sum size is %d, and %s has at most %d", sumSize, sums.kind, sums.maxSumSize)
	}
	return layout{sums, int(blockSize), int(sumSize)}, nil
}

func (s *Signature) index() {
	s.filter, s.slots = blocksum.NewFilter(s.blocks), make([]slot, 2*s.blocks+1)
	s.factor, s.rivals = rand.Uint64()|1, map[string]int{}
	for block := range s.blocks {
		weak := s.weakOf(block)
		s.filter.Add(weak)
		if at := s.slot(weak); at.block == 0 {
			*at = slot{weak, uint32(block + 1)}
		} else if record := s.record(block); s.find(weak, record[weakSize:]) == noBlock {
			s.rivals[view.String(record)] = block
		}
	}
}

func (s *Signature) recordSize() int { return weakSize + s.sumSize }

func (s *Signature) record(block int) []byte {
	return s.records[block*s.recordSize():][:s.recordSize()]
}

func (s *Signature) weakOf(block int) uint32 { return binary.BigEndian.Uint32(s.record(block)) }

// slot returns the slot that has the weak sum, or the free one where it would go.
func (s *Signature) slot(weak uint32) *slot {
	hash := uint64(weak) * s.factor
	hash = (hash ^ hash>>32) * s.factor // one product leaves regular sums in runs
	for i := int(hash >> 32 * uint64(len(s.slots)) >> 32); ; i++ {
		if i == len(s.slots) {
			i = 0
		}
		if at := &s.slots[i]; at.block == 0 || at.weak == weak {
			return at
		}
	}
}

// first returns the first block with a weak sum, or noBlock.
func (s *Signature) first(weak uint32) int { return int(s.slot(weak).block) - 1 }

// hasWeak reports whether there is such a block and it has the weak sum.
func (s *Signature) hasWeak(block int, weak uint32) bool {
	return block >= 0 && block < s.blocks && s.weakOf(block) == weak
}

// has reports whether there is such a block and it has both sums.
func (s *Signature) has(block int, weak uint32, strong []byte) bool {
	return s.hasWeak(block, weak) && bytes.Equal(s.record(block)[weakSize:], strong[:s.sumSize])
}

// find returns the first block with both sums, or noBlock.
func (s *Signature) find(weak uint32, strong []byte) int {
	if block := s.first(weak); s.has(block, weak, strong) {
		return block
	}
	var record [weakSize + len(blocksum.Digest{})]byte
	binary.BigEndian.PutUint32(record[:], weak)
	copy(record[weakSize:], strong)
	if block, found := s.rivals[string(record[:s.recordSize()])]; found {
		return block
	}
	return noBlock
}
