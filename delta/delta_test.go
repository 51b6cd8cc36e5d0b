package delta_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"github.com/hashloom/hashloom/delta"
	"github.com/hashloom/hashloom/internal/cpu"
	"github.com/hashloom/hashloom/internal/testenv"
)

var kinds = []delta.Kind{delta.RollsumMD4, delta.RollsumBLAKE2, delta.RabinKarpMD4, delta.RabinKarpBLAKE2}

const (
	digits      = "0123456789"
	trailerSize = 20
	oneCopySize = 4 + 17 + 1 + trailerSize
)

func sign(t testenv.T, old []byte, config delta.Config) []byte {
	var out bytes.Buffer
	testenv.OK(t, delta.Sign(context.Background(), &out, iotest.HalfReader(bytes.NewReader(old)), config))
	return out.Bytes()
}

func create(t testenv.T, signature, updated []byte) []byte {
	s, err := delta.ReadSignature(bytes.NewReader(signature))
	testenv.OK(t, err)
	var out bytes.Buffer
	testenv.OK(t, delta.Create(context.Background(), &out, s, iotest.HalfReader(bytes.NewReader(updated))))
	return out.Bytes()
}

func apply(old, patch []byte) (result []byte, verified bool, err error) {
	var out limitedBuffer
	verified, err = delta.Apply(context.Background(), &out, bytes.NewReader(old), bytes.NewReader(patch))
	return out.Bytes(), verified, err
}

type limitedBuffer struct{ bytes.Buffer }

func (b *limitedBuffer) Write(p []byte) (int, error) {
	if b.Len() > 64<<20 {
		return 0, bytes.ErrTooLarge
	}
	return b.Buffer.Write(p)
}

// roundTrip returns the delta, after checking what it makes.
func roundTrip(t testenv.T, signature, old, updated []byte) []byte {
	patch := create(t, signature, updated)
	result, verified, err := apply(old, patch)
	testenv.OK(t, err)
	testenv.Equal(t, "the result is right and verified", bytes.Equal(result, updated) && verified, true)
	return patch
}

func unhex(text string) []byte {
	return testenv.Must(hex.DecodeString(strings.ReplaceAll(text, " ", "")))
}

func TestEditsCostLittle(t *testing.T) {
	random := testenv.RandomBytes(1, 700_000)
	testenv.Check(t, func(t *rapid.T) {
		block := rapid.SampledFrom([]int{1, 5, 127, 128, 700, 2048, 70_000}).Draw(t, "block")
		most := min(len(random), 400*block)
		if testing.Short() {
			most /= 10
		}
		old := random[:most-rapid.IntRange(0, most).Draw(t, "fewer")]
		var updated []byte
		edits := rapid.IntRange(0, 5).Draw(t, "edits")
		for range edits {
			from := rapid.IntRange(0, len(old)).Draw(t, "from")
			to := len(old) - rapid.IntRange(0, len(old)-from).Draw(t, "left out")
			updated = slices.Concat(updated, old[from:to], rapid.SliceOfN(rapid.Byte(), 0, 100).Draw(t, "inserted"))
		}
		config := delta.Config{Kind: rapid.SampledFrom(kinds).Draw(t, "kind"), BlockSize: block}
		var patches [][]byte
		for range cpu.Paths() {
			patches = append(patches, roundTrip(t, sign(t, old, config), old, updated))
		}
		testenv.Equal(t, "distinct deltas on the CPU paths", len(slices.CompactFunc(patches, bytes.Equal)), 1)
		if limit := oneCopySize + edits*(2*block+600); len(patches[0]) > limit {
			t.Fatalf("the delta has %d bytes, more than %d", len(patches[0]), limit)
		}
	})
}

func TestKnownSignatures(t *testing.T) {
	for i, want := range []string{
		"72730136 00000100 00000008 03040183 a448017aaf21d852",
		"72730137 00000100 00000008 03040183 bddd813c63423972",
		"72730146 00000100 00000008 66298923 a448017aaf21d852",
		"72730147 00000100 00000008 66298923 bddd813c63423972",
	} {
		testenv.Equal(t, string(kinds[i]), sign(t, []byte("abc"), delta.Config{Kind: kinds[i], BlockSize: 256, SumSize: 8}), unhex(want))
	}
}

func TestKnownDeltas(t *testing.T) {
	signature := sign(t, []byte(digits), delta.Config{BlockSize: 4, SumSize: 8})
	testenv.Equal(t, "three records, one for the short block", len(signature), 12+3*12)
	for updated, want := range map[string]string{
		"":             "72730236 00",
		digits:         "72730236 54 0000000000000000 000000000000000a 00",
		"xx4567012389": "72730236 44 0000000000000002 7878 450404 450004 450802 00",
		"89xx":         "72730236 44 0000000000000004 38397878 00",
		"0123x":        "72730236 54 0000000000000000 0000000000000004 0178 00",
	} {
		patch := roundTrip(t, signature, []byte(digits), []byte(updated))
		testenv.Equal(t, updated, patch[:len(patch)-trailerSize], unhex(want))
	}
	// The second half is xxHash's own vector for no bytes.
	testenv.Equal(t, "trailer", create(t, signature, nil)[5:], unhex("686c6401 99aa06d3014798d86001c324468d497f"))
}

func TestKnownFiles(t *testing.T) {
	signature, patch := testenv.Must(os.ReadFile("testdata/digits.sig")), testenv.Must(os.ReadFile("testdata/digits-trailer-1.delta"))
	testenv.Equal(t, "delta", roundTrip(t, signature, []byte(digits), []byte("xx4567012389")), patch)
}

func TestDefaultSizes(t *testing.T) {
	for size, want := range map[int64][2]uint32{0: {2048, 11}, 10: {512, 8}, 9e6: {512, 8}, 330e6: {2048, 8}, 5e9: {8192, 9}, 1e12: {65536, 10}} {
		header := sign(t, nil, delta.Config{FileSize: size})
		testenv.Equal(t, fmt.Sprint(size), [2]uint32{binary.BigEndian.Uint32(header[4:]), binary.BigEndian.Uint32(header[8:])}, want)
	}
}

func TestAFileAgainstItselfIsOneCopy(t *testing.T) {
	for _, old := range [][]byte{make([]byte, 1<<20), make([]byte, 1<<20+5), bytes.Repeat([]byte("abc"), 1<<20), testenv.RandomBytes(2, 1<<20+5)} {
		for _, block := range []int{1024, 1 << 20} {
			testenv.Equal(t, "size", len(roundTrip(t, sign(t, old, delta.Config{BlockSize: block}), old, old)), oneCopySize)
		}
	}
}

// A strong sum at every offset would take hours.
func TestWeakSumsThatMatchEverywhereTakeLinearTime(t *testing.T) {
	for _, kind := range []delta.Kind{delta.RabinKarpBLAKE2, delta.RollsumBLAKE2} {
		for _, period := range []string{"\x00", "abcd"} {
			old := bytes.Repeat([]byte(period), 1<<18/len(period))
			signature := sign(t, old, delta.Config{Kind: kind, BlockSize: len(old)})
			signature[len(signature)-1] ^= 1
			updated := bytes.Repeat(old, 8)
			testenv.Equal(t, "all literal", len(roundTrip(t, signature, old, updated)) > len(updated), true)
		}
	}
}

func TestBlocksThatShareAWeakSumAreToldApart(t *testing.T) {
	var old, updated []byte
	for i := range byte(100) {
		block := []byte{i, 200 - 2*i, i} // all with the same rollsum
		old, updated = append(old, block...), append(block, updated...)
	}
	patch := roundTrip(t, sign(t, old, delta.Config{Kind: delta.RollsumBLAKE2, BlockSize: 3}), old, updated)
	testenv.Equal(t, "short copies", bytes.Count(patch[:len(patch)-trailerSize], []byte{3, 0x45}), 86)
}

// With these blocks, the rollsum of a run is the same for any byte.
func TestABlockIsFoundAfterItsWeakSumMisled(t *testing.T) {
	old := make([]byte, 128<<10)
	misleading := bytes.Repeat([]byte{0xff}, 20<<20)
	updated := append(misleading, make([]byte, 4<<20)...)
	patch := roundTrip(t, sign(t, old, delta.Config{Kind: delta.RollsumBLAKE2, BlockSize: len(old)}), old, updated)
	testenv.Equal(t, "most zeros are copies", len(patch) < len(misleading)+2<<20, true)
}
