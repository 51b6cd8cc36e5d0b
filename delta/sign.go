package delta

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math/bits"
	"slices"

	"github.com/hashloom/hashloom/delta/internal/blocksum"
	"github.com/hashloom/hashloom/internal/parallel"
	"github.com/hashloom/hashloom/internal/stream"
)

// MaxBlockSize is the limit on the bytes in a block.
const MaxBlockSize = 64 << 20

// A Config says how to make a signature. Its zero value is a good default, and
// better with FileSize set.
type Config struct {
	// Kind defaults to [RabinKarpBLAKE2], as in rdiff.
	Kind Kind
	// FileSize is the expected size of the old file, or 0 if that is unknown. It only
	// guides the other defaults.
	FileSize int64
	// BlockSize is the unit in which the old file can be reused. Smaller blocks make a
	// larger signature and a smaller delta. It defaults to a power of two near an
	// eighth of the square root of FileSize.
	BlockSize int
	// SumSize is the bytes kept of each strong sum: up to 32, or 16 for MD4. The
	// default keeps the chance that any block is mistaken below 2^-48, for a new file
	// of about the same size. [Apply] would notice.
	SumSize int
}

const (
	unknownSizeBlock = 2048
	unknownFileSize  = 1 << 40 // assumed for the sake of the sums
	minDefaultBlock  = 512
	minDefaultSum    = 8
	safetyBits       = 48
)

// A layout is what the header of a signature says.
type layout struct {
	sums
	blockSize, sumSize int
}

// Validate returns the error that [Sign] would for a bad configuration.
func (c Config) Validate() error {
	_, err := c.layout()
	return err
}

func (c Config) layout() (layout, error) {
	i := slices.IndexFunc(kinds, func(s sums) bool { return s.kind == cmp.Or(c.Kind, RabinKarpBLAKE2) })
	switch {
	case i < 0:
		return layout{}, fmt.Errorf("unknown kind %q; choose %s, %s, %s or %s", c.Kind, RabinKarpBLAKE2, RabinKarpMD4, RollsumBLAKE2, RollsumMD4)
	case c.FileSize < 0:
		return layout{}, fmt.Errorf("the file size must not be negative, and is %d", c.FileSize)
	case c.BlockSize < 0 || c.BlockSize > MaxBlockSize:
		return layout{}, fmt.Errorf("the block size must be from 1 B to %d MiB, not %d", MaxBlockSize>>20, c.BlockSize)
	case c.SumSize < 0 || c.SumSize > kinds[i].maxSumSize:
		return layout{}, fmt.Errorf("the sum size must be from 1 to %d for %s, not %d", kinds[i].maxSumSize, kinds[i].kind, c.SumSize)
	}
	size, block := uint64(unknownFileSize), unknownSizeBlock
	if c.FileSize > 0 {
		size = uint64(c.FileSize)
		block = min(max(1<<((bits.Len64(size)-1)/2)/8, minDefaultBlock), MaxBlockSize)
	}
	l := layout{sums: kinds[i], blockSize: cmp.Or(c.BlockSize, block)}
	// Each offset of the new file meets each block of the old.
	needed := bits.Len64(size) + bits.Len64(size/uint64(l.blockSize)) + safetyBits - l.weakBits
	l.sumSize = cmp.Or(c.SumSize, min(max((needed+7)/8, minDefaultSum), l.maxSumSize))
	return l, nil
}

// span returns how many bytes to sum at once: a block for each lane, unless they are huge.
func (l *layout) span() int { return l.blockSize * min(max(16<<20/l.blockSize, 1), blocksum.Lanes) }

// appendRecords appends the records of blocks of the given size.
func (l *layout) appendRecords(records, data []byte, size int) []byte {
	var digests [blocksum.Lanes]blocksum.Digest
	for blocks := range slices.Chunk(data, size*len(digests)) {
		n := len(blocks) / size
		l.strong(digests[:n], blocks, size)
		for i := range n {
			records = binary.BigEndian.AppendUint32(records, l.weak.Sum(blocks[i*size:][:size]))
			records = append(records, digests[i][:l.sumSize]...)
		}
	}
	return records
}

// readSize is small enough for data to stay in the cache between its read and its use.
const readSize = 256 << 10

// Sign writes the signature of old to w, working on all cores.
func Sign(ctx context.Context, w io.Writer, old io.Reader, config Config) error {
	l, err := config.layout()
	if err != nil {
		return err
	}
	if err := binary.Write(w, binary.BigEndian, []uint32{l.magic, uint32(l.blockSize), uint32(l.sumSize)}); err != nil {
		return err
	}
	type job struct{ data, records []byte }
	size, ended := l.span()*max(readSize/l.span(), 1), false
	return parallel.Pipeline(ctx, func(j *job) (err error) {
		if ended {
			return io.EOF
		}
		j.data, ended, err = stream.Fill(old, j.data[:0], size)
		return err
	}, func(j *job) error {
		short := len(j.data) % l.blockSize
		whole := len(j.data) - short
		if j.records = l.appendRecords(j.records[:0], j.data[:whole], l.blockSize); short > 0 {
			j.records = l.appendRecords(j.records, j.data[whole:], short)
		}
		return nil
	}, func(j *job) error {
		_, err := w.Write(j.records)
		return err
	})
}
