package rollingbench

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"iter"
	"math/bits"
	"sync"

	plakar "github.com/PlakarKorp/go-cdc-chunkers"
	_ "github.com/PlakarKorp/go-cdc-chunkers/chunkers/jc" // registers itself
	buildbarn "github.com/buildbarn/go-cdc"
	restic "github.com/restic/chunker"

	"github.com/hashloom/hashloom/bench/harness"
	"github.com/hashloom/hashloom/chunk"
)

// A splitter cuts data into chunks from a quarter of the average to four times it.
type splitter func(data []byte, average int) iter.Seq[[]byte]

func splitOurs(algorithm chunk.Algorithm) splitter {
	return func(data []byte, average int) iter.Seq[[]byte] {
		return harness.Must(chunk.New(chunk.Config{Algorithm: algorithm, Average: average})).Split(data)
	}
}

// slicePeeker spares buildbarn a copy.
type slicePeeker []byte

func (p *slicePeeker) Discard(n int) (int, error) {
	*p = (*p)[n:]
	return n, nil
}

func (p *slicePeeker) Peek(n int) ([]byte, error) {
	if n > len(*p) {
		return *p, io.EOF
	}
	return (*p)[:n], nil
}

func splitBuildbarn(data []byte, average int) iter.Seq[[]byte] {
	chunker := buildbarn.NewFastContentDefinedChunker(&buildbarn.FastContentDefinedChunkerGearTable, average)
	return untilEOF(chunker.NewChunkReader((*slicePeeker)(&data)).ReadNextChunk)
}

func splitJC(data []byte, average int) iter.Seq[[]byte] {
	options := &plakar.ChunkerOpts{MinSize: average / 4, NormalSize: average, MaxSize: 4 * average}
	return untilEOF(harness.Must(plakar.NewChunker("jc-v1.1.0", bytes.NewReader(data), options)).Next)
}

func splitRestic(data []byte, average int) iter.Seq[[]byte] {
	chunker := restic.NewBase(0x3da3358b4dc173, restic.WithBaseBoundaries(uint(average/4), uint(4*average)),
		restic.WithBaseAverageBits(bits.TrailingZeros(uint(average))))
	return untilEOF(func() (piece []byte, err error) {
		n := chunker.NextSplitPoint(data)
		if n < 0 {
			return data, io.EOF
		}
		piece, data = data[:n], data[n:]
		return piece, nil
	})
}

func untilEOF(next func() ([]byte, error)) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for {
			piece, err := next()
			if len(piece) > 0 && !yield(piece) || errors.Is(err, io.EOF) {
				return
			}
			harness.Check(err)
		}
	}
}

var averages = []struct {
	bytes     int
	buildbarn float64 // the target
}{{8 << 10, 2}, {64 << 10, 2.5}}

func (b *bench) cuts() {
	for _, in := range []struct {
		name string
		data func() []byte
	}{{"random", sync.OnceValue(func() []byte { return b.random(0) })}, {"text", sync.OnceValue(b.text)}} {
		for _, average := range averages {
			count := func(split splitter) func() harness.Loop {
				return over(in.data, func(data []byte) (n int) {
					for range split(data, average.bytes) {
						n++
					}
					return n
				})
			}
			row := fmt.Sprintf("%d KiB, 64 MiB of %s", average.bytes>>10, in.name)
			b.Race("cuts, "+row, count(splitOurs(chunk.FastCDC)),
				harness.Peer{Name: "buildbarn FastCDC", Target: average.buildbarn, Loop: count(splitBuildbarn)},
				harness.Peer{Name: "restic", Target: 7, Loop: count(splitRestic)},
				harness.Peer{Name: "Plakar JC", Loop: count(splitJC)})
			if in.name == "random" && average.bytes == chunk.DefaultAverage {
				b.Race("cuts by buzhash, "+row, count(splitOurs(chunk.Buzhash)), harness.Peer{Name: "restic", Loop: count(splitRestic)})
			}
		}
	}
}

// dedup compares the share of a pair's bytes that is left without duplicate chunks.
func (b *bench) dedup() {
	for _, p := range []pair{b.small, b.large} {
		for _, average := range averages {
			row := fmt.Sprintf("bytes left after dedup, %d KiB, %s pair", average.bytes>>10, p.name)
			if !b.Wants(row) {
				continue
			}
			files := [][]byte{read(p.old()), read(p.new())}
			left := func(split splitter) float64 {
				seen, unique := map[chunk.Digest]bool{}, 0
				for _, data := range files {
					for piece := range split(data, average.bytes) {
						if digest := sha256.Sum256(piece); !seen[digest] {
							seen[digest], unique = true, unique+len(piece)
						}
					}
				}
				return float64(unique) / float64(len(files[0])+len(files[1]))
			}
			ours := left(splitOurs(chunk.FastCDC))
			b.Compare(row, harness.Percent, ours, "buildbarn FastCDC", left(splitBuildbarn), 1)
			b.Compare(row, harness.Percent, ours, "Plakar JC", left(splitJC), 0)
		}
	}
}
