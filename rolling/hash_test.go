package rolling_test

import (
	"bytes"
	"math/big"
	"math/bits"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/hashloom/hashloom/internal/cpu"
	"github.com/hashloom/hashloom/internal/testenv"
	"github.com/hashloom/hashloom/rolling"
)

func naivePolynomial(data []byte, base uint64) uint64 {
	hash, factor, modulus := new(big.Int), new(big.Int).SetUint64(base), big.NewInt(rolling.Modulus)
	for _, b := range data {
		hash.Mul(hash, factor).Add(hash, big.NewInt(int64(b))).Mod(hash, modulus)
	}
	return hash.Uint64()
}

var bases = rapid.Uint64Range(256, 1<<60-1)

func drawData(t *rapid.T, most int) []byte {
	n := rapid.SampledFrom([]int{0, 1, 100, most / 3, most}).Draw(t, "length")
	if rapid.Bool().Draw(t, "a run") {
		return bytes.Repeat([]byte{rapid.SampledFrom([]byte{0, 255}).Draw(t, "byte")}, n)
	}
	return testenv.RandomBytes(rapid.Uint64().Draw(t, "seed"), n)
}

func TestPrefixesHashAnySubstring(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		text, base := drawData(t, 5000), bases.Draw(t, "base")
		p := testenv.Must(rolling.NewPrefixes(text, rolling.PrefixesConfig{Base: base}))
		i := rapid.IntRange(0, p.Len()).Draw(t, "i")
		j := p.Len() - rapid.IntRange(0, p.Len()-i).Draw(t, "left out")
		testenv.Equal(t, "hash", p.Hash(i, j), naivePolynomial(text[i:j], base))
	})
}

func TestThueMorseDoesNotCollide(t *testing.T) {
	text := make([]byte, 2048) // the second half is the complement of the first
	for i := range text {
		text[i] = 'a' + byte(bits.OnesCount(uint(i))%2)
	}
	seen := map[uint64]bool{}
	for range 100 {
		p := testenv.Must(rolling.NewPrefixes(text, rolling.PrefixesConfig{}))
		if seen[p.Base()] = true; p.Hash(0, 1024) == p.Hash(1024, 2048) {
			t.Fatalf("a collision with base %d", p.Base())
		}
	}
	testenv.Equal(t, "distinct random bases", len(seen), 100)
}

type roller interface {
	Roll(b byte) uint64
	RollBatch(data []byte, hashes []uint64)
	Reset()
}

// checkRoller compares bytes with batches, and some windows with the definition.
func checkRoller(t *rapid.T, r roller, size int, naive func(window []byte) uint64) {
	data := drawData(t, 20_000)
	want := make([]uint64, len(data))
	for i, b := range data {
		want[i] = r.Roll(b)
	}
	padded := append(make([]byte, size), data...)
	for i := 0; i < len(data); i = 3*i + 1 {
		testenv.Equal(t, "hash of a window", want[i], naive(padded[i+1:][:size]))
	}
	batch := rapid.SampledFrom([]int{1, 7, 64, 3000, 20_000}).Draw(t, "batch")
	for path := range cpu.Paths() {
		r.Reset()
		got := make([]uint64, len(data))
		for at := 0; at < len(data); at++ {
			n := min(batch, len(data)-at-1)
			r.RollBatch(data[at:at+n], got[at:])
			at += n
			got[at] = r.Roll(data[at])
		}
		testenv.Equal(t, "batches agree on "+path.String(), slices.Equal(got, want), true)
	}
}

var windows = rapid.OneOf(rapid.IntRange(1, 130), rapid.IntRange(500, 1100))

func TestPolynomial(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		config := rolling.PolynomialConfig{Window: windows.Draw(t, "window"), Base: bases.Draw(t, "base")}
		p := testenv.Must(rolling.NewPolynomial(config))
		checkRoller(t, p, config.Window, func(window []byte) uint64 { return naivePolynomial(window, p.Base()) })
	})
}

func TestBuzhash(t *testing.T) {
	table := rolling.DefaultTable()
	slices.Reverse(table[:])
	testenv.Check(t, func(t *rapid.T) {
		size := windows.Draw(t, "window")
		checkRoller(t, testenv.Must(rolling.NewBuzhash(rolling.BuzhashConfig{Window: size, Table: &table})), size, func(window []byte) (hash uint64) {
			for i, b := range window {
				hash ^= bits.RotateLeft64(table[b], size-1-i)
			}
			return hash
		})
	})
}

func TestGear(t *testing.T) {
	table := rolling.DefaultTable()
	table[0] = 0 // so that the start is a window of zeros
	testenv.Check(t, func(t *rapid.T) {
		checkRoller(t, rolling.NewGear(&table), 64, func(window []byte) (hash uint64) {
			for i, b := range window {
				hash += table[b] << (63 - i)
			}
			return hash
		})
	})
}

func defaultRollers() []roller {
	return []roller{
		testenv.Must(rolling.NewPolynomial(rolling.PolynomialConfig{Base: 0x0123456789abcdef})),
		testenv.Must(rolling.NewBuzhash(rolling.BuzhashConfig{})),
		rolling.NewGear(nil),
	}
}

func TestKnownHashes(t *testing.T) {
	table := rolling.DefaultTable()
	testenv.Equal(t, "ends of the table", [2]uint64{table[0], table[255]}, [2]uint64{0x3b5d3c7d207e37dc, 0xaabd2b2a451504e1})
	data, hashes := testenv.RandomBytes(1, 20_000), make([]uint64, 20_000)
	var got []uint64
	for _, r := range defaultRollers() {
		r.RollBatch(data, hashes)
		got = append(got, hashes[10_000])
	}
	testenv.Equal(t, "polynomial, buzhash and gear", got, []uint64{414561928873824861, 13592131108424588203, 4930234589238857951})
}

func TestHashingDoesNotAllocate(t *testing.T) {
	data, hashes := make([]byte, 20_000), make([]uint64, 20_000)
	for _, r := range defaultRollers() {
		testenv.NoAllocs(t, "rolling", func() { r.Roll(1); r.RollBatch(data, hashes) })
	}
}

func TestBadConfigs(t *testing.T) {
	_, err := rolling.NewPrefixes("", rolling.PrefixesConfig{Base: 31})
	testenv.ErrorHas(t, err, "base", "31")
	_, err = rolling.NewPolynomial(rolling.PolynomialConfig{Base: 1 << 60})
	testenv.ErrorHas(t, err, "base")
	_, err = rolling.NewBuzhash(rolling.BuzhashConfig{Window: -1})
	testenv.ErrorHas(t, err, "window", "-1")
	_, err = rolling.NewMatcher([]string{"a", ""})
	testenv.ErrorHas(t, err, "pattern 1 is empty")
}
