package blocksum_test

import (
	"bytes"
	"testing"

	"golang.org/x/crypto/blake2b"
	"golang.org/x/crypto/md4" //nolint:staticcheck // the reference

	"github.com/hashloom/hashloom/delta/internal/blocksum"
	"github.com/hashloom/hashloom/internal/cpu"
	"github.com/hashloom/hashloom/internal/testenv"
)

var data = testenv.RandomBytes(1, 8000)

func TestStrongSums(t *testing.T) {
	for path := range cpu.Paths() {
		for size := 1; size <= 700; size++ {
			n := 1 + size%11%blocksum.Lanes
			blakes, md4s := make([]blocksum.Digest, n), make([]blocksum.Digest, n)
			blocksum.BLAKE2b(blakes, data[:n*size], size)
			blocksum.MD4(md4s, data[:n*size], size)
			for i := range n {
				block, hash := data[i*size:][:size], md4.New()
				testenv.Must(hash.Write(block))
				testenv.Equal(t, "BLAKE2b on "+path.String(), blakes[i], blake2b.Sum256(block))
				testenv.Equal(t, "MD4 on "+path.String(), md4s[i][:md4.Size], hash.Sum(nil))
			}
		}
	}
}

func TestWeakSums(t *testing.T) {
	for path := range cpu.Paths() {
		for _, data := range [][]byte{data[:700], bytes.Repeat([]byte{255}, 700)} {
			var low, high uint16
			polynomial := uint32(1)
			for n, b := range data {
				testenv.Equal(t, "RabinKarp on "+path.String(), blocksum.RabinKarp{}.Sum(data[:n]), polynomial)
				testenv.Equal(t, "rollsum on "+path.String(), blocksum.Rollsum{}.Sum(data[:n]), uint32(high)<<16|uint32(low))
				polynomial = polynomial*0x08104225 + uint32(b)
				low += uint16(b) + 31
				high += low
			}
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
