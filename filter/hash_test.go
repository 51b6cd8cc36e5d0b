package filter_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hashloom/hashloom/filter"
	"github.com/hashloom/hashloom/filter/internal/blocked"
	"github.com/hashloom/hashloom/internal/testenv"
)

// specifiedHash follows docs/filter-format.md word for word.
func specifiedHash(key []byte) uint64 {
	s, n := blocked.Secret, len(key)
	fold := func(a, b uint64) uint64 { hi, lo := bits.Mul64(a, b); return hi ^ lo }
	if n > 80 {
		h := uint64(n)
		for start := 0; start < n; start += 80 {
			end := min(start+80, n)
			h = fold(h^s[0], s[1]) + specifiedHash(key[end-80:end])
		}
		return h
	}
	padded, last, pairs := append(slices.Clone(key), make([]byte, 8)...), max(n-8, 0), 5
	if n < 8 {
		pairs = 1
	}
	var high, low uint64
	for i := range pairs {
		at := i * (127 * last / 1024)
		hi, lo := bits.Mul64(binary.LittleEndian.Uint64(padded[at:])^s[2*i], binary.LittleEndian.Uint64(padded[last-at:])^s[2*i+1])
		high, low = high^hi, low^lo
	}
	return fold(low^s[10], high^s[11]^uint64(n))
}

func TestKnownHashes(t *testing.T) {
	var got []string
	for _, key := range []string{"", "a", "https://example.com/", strings.Repeat("0123456789", 10)} {
		got = append(got, fmt.Sprintf("%016x", filter.Hash(key)))
	}
	testenv.Equal(t, "hashes", strings.Join(got, " "), "5b0b98a7e97a1957 40bb1d3c3f09e1b5 1bf340001f26c16c bef89eec47465b50")
	key := make([]byte, 400)
	testenv.Must(rand.NewChaCha8([32]byte{}).Read(key))
	for n := range key {
		testenv.Equal(t, fmt.Sprint("hash of length ", n), filter.HashBytes(key[:n]), specifiedHash(key[:n]))
	}
}

// Each bit of a key must flip each bit of the hash half the time.
func TestAvalanche(t *testing.T) {
	const trials = 400
	random, lengths := rand.NewChaCha8([32]byte{}), []int{3, 8, 17, 80, 81}
	for n := 4; n <= 96 && !testing.Short(); n++ {
		lengths = append(lengths, n)
	}
	for _, n := range lengths {
		key, flips := make([]byte, n), make([][64]int, 8*n)
		for range trials {
			testenv.Must(random.Read(key))
			hash := filter.HashBytes(key)
			for in := range flips {
				key[in/8] ^= 1 << (in % 8)
				changed := hash ^ filter.HashBytes(key)
				key[in/8] ^= 1 << (in % 8)
				for out := range flips[in] {
					flips[in][out] += int(changed >> out & 1)
				}
			}
		}
		for in := range flips {
			if low, high := slices.Min(flips[in][:]), slices.Max(flips[in][:]); low < trials/2-60 || high > trials/2+60 { // six deviations
				t.Fatalf("length %d: bit %d flips bits of the hash from %d to %d times in %d", n, in, low, high, trials)
			}
		}
	}
}

func TestPatternedKeysSpreadEvenly(t *testing.T) {
	const n, bins = 1 << 17, 1 << 10
	for name, key := range map[string]func(int) string{
		"numbers":     func(i int) string { return fmt.Sprint(i) },
		"URLs":        url,
		"long prefix": func(i int) string { return fmt.Sprintf("%0200d", i) },
		"words":       func(i int) string { return string(binary.BigEndian.AppendUint64(nil, uint64(i))) },
		"two bits": func(i int) string {
			key := make([]byte, 64)
			key[i>>9/8] ^= 1 << (i >> 9 % 8)
			return string(key[:32]) + string(binary.LittleEndian.AppendUint16(nil, uint16(i%512))) + string(key[32:])
		},
		"zeros": func(i int) string { return string(make([]byte, i%256)) + string(rune(i/256+1)) },
	} {
		hashes := make([]uint64, n)
		for i := range hashes {
			hashes[i] = filter.Hash(key(i))
		}
		for shift := 0; shift <= 54; shift += 6 {
			var counts [bins]float64
			for _, hash := range hashes {
				counts[hash>>shift%bins]++
			}
			var chiSquared float64
			for _, count := range counts {
				chiSquared += (count - n/bins) * (count - n/bins) / (n / bins)
			}
			if math.Abs(chiSquared-bins) > 5*math.Sqrt(2*bins) {
				t.Errorf("%s: chi-squared is %.0f for the bits from %d", name, chiSquared, shift)
			}
		}
		slices.Sort(hashes)
		testenv.Equal(t, name+": distinct hashes", len(slices.Compact(hashes)), n)
	}
}
