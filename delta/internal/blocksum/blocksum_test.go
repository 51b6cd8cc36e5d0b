package blocksum_test

import (
	"testing"

	"golang.org/x/crypto/blake2b"

	"github.com/hashloom/hashloom/delta/internal/blocksum"
	"github.com/hashloom/hashloom/internal/cpu"
	"github.com/hashloom/hashloom/internal/testenv"
)

var data = testenv.RandomBytes(1, 8000)

func TestBLAKE2b(t *testing.T) {
	for path := range cpu.Paths() {
		for size := 1; size <= 700; size++ {
			digests := make([]blocksum.Digest, 1+size%11)
			blocksum.BLAKE2b(digests, data[:len(digests)*size], size)
			for i, got := range digests {
				testenv.Equal(t, path.String(), got, blake2b.Sum256(data[i*size:][:size]))
			}
		}
	}
}

func TestRabinKarp(t *testing.T) {
	for path := range cpu.Paths() {
		want := uint32(1)
		for n, b := range data[:700] {
			testenv.Equal(t, path.String(), blocksum.RabinKarp{}.Sum(data[:n]), want)
			want = want*0x08104225 + uint32(b)
		}
	}
}

func TestSlidingAgreesWithSumming(t *testing.T) {
	for _, weak := range []blocksum.Weak{blocksum.RabinKarp{}, blocksum.Rollsum{}} {
		for _, size := range []int{3, 128, 1001} {
			for distance := 1; distance < 40; distance++ {
				filter, want := blocksum.NewFilter(1), weak.Sum(data[distance:][:size])
				for _, text := range [][]byte{data[:size+distance], data} { // stopped by the end, then by the filter
					moved, sum := weak.Slide(weak.Sum(data[:size]), text, size, filter)
					testenv.Equal(t, "distance", moved, distance)
					testenv.Equal(t, "sum", sum, want)
					filter.Add(want)
				}
			}
		}
		for start, sum := range weak.Suffixes(data[:300]) {
			testenv.Equal(t, "suffix", sum, weak.Sum(data[start:300]))
		}
	}
}
