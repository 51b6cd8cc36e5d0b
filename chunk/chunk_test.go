package chunk_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"math/bits"
	"runtime"
	"slices"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"github.com/hashloom/hashloom/chunk"
	"github.com/hashloom/hashloom/internal/cpu"
	"github.com/hashloom/hashloom/internal/testenv"
	"github.com/hashloom/hashloom/rolling"
)

var algorithms = []chunk.Algorithm{chunk.FastCDC, chunk.Buzhash}

func lengths(c *chunk.Chunker, data []byte) (all []int) {
	for piece := range c.Split(data) {
		all = append(all, len(piece))
	}
	return all
}

// naiveLengths follows docs/chunking.md.
func naiveLengths(c chunk.Config, data []byte) (all []int) {
	table, log := rolling.DefaultTable(), bits.TrailingZeros(uint(c.Average))
	for len(data) > 0 {
		n, gear, buzhash := min(c.Max, len(data)), uint64(0), uint64(0)
		for i := range n {
			if buzhash = bits.RotateLeft64(buzhash, 1) ^ table[data[i]]; i >= 63 {
				buzhash ^= bits.RotateLeft64(table[data[i-63]], 63)
			}
			if i < c.Min {
				continue
			}
			gear = 2*gear + table[data[i]]
			hash, mask := gear, chunk.Masks[log+2]
			if c.Algorithm == chunk.Buzhash {
				hash = buzhash
			}
			if i >= c.Average {
				mask = chunk.Masks[log-2]
			}
			if hash&mask == 0 {
				n = i + 1
				break
			}
		}
		all, data = append(all, n), data[n:]
	}
	return all
}

func TestCutsFollowTheDefinition(t *testing.T) {
	random := testenv.RandomBytes(1, 1<<20)
	testenv.Check(t, func(t *rapid.T) {
		config := chunk.Config{Algorithm: rapid.SampledFrom(algorithms).Draw(t, "algorithm"), Average: 1 << (9 + rapid.Uint64().Draw(t, "log")%9)}
		if rapid.Bool().Draw(t, "own bounds") {
			config.Min = config.Average - rapid.IntRange(1, config.Average-chunk.MinSize).Draw(t, "below")
			config.Max = config.Average + rapid.IntRange(1, 8*config.Average).Draw(t, "above")
		}
		data := random[rapid.IntRange(0, 700_000).Draw(t, "start"):][:300_000-rapid.IntRange(0, 300_000).Draw(t, "fewer")]
		if period := rapid.SampledFrom([]int{0, 0, 0, 1, 100, 3001}).Draw(t, "period"); period > 0 && len(data) > period {
			data = bytes.Repeat(data[:period], len(data)/period)
		}
		c := testenv.Must(chunk.New(config))
		want := naiveLengths(c.Config(), data)
		for path := range cpu.Paths() {
			testenv.Equal(t, path.String(), lengths(c, data), want)
		}
	})
}

func TestKnownCuts(t *testing.T) {
	data := testenv.RandomBytes(1, 2<<20)
	for path := range cpu.Paths() {
		var got []string
		for _, algorithm := range algorithms {
			for _, average := range []int{512, 8 << 10, 64 << 10, 256 << 10} {
				all := lengths(testenv.Must(chunk.New(chunk.Config{Algorithm: algorithm, Average: average})), data)
				got = append(got, fmt.Sprintf("%d:%.6x", len(all), sha256.Sum256(fmt.Append(nil, all))))
			}
		}
		testenv.Equal(t, path.String(), got, []string{
			"3579:79ae7924dca4", "223:4c5ee0df83c4", "26:363a9249778b", "7:c413bb72fa43",
			"3574:d89259a73eda", "229:9e125862f049", "30:75ebbcd3b17d", "7:089879175512",
		})
	}
	for n, mask := range chunk.Masks {
		testenv.Equal(t, fmt.Sprint("mask ", n, " has that many bits, all below 48"), n < 7 || bits.OnesCount64(mask) == n && mask < 1<<48, true)
	}
	testenv.Equal(t, "masks", fmt.Sprintf("%.6x", sha256.Sum256(fmt.Append(nil, chunk.Masks))), "2b20b8bdeccc")
}

func TestCutsDependOnNeitherReadsNorThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	data := testenv.RandomBytes(2, 3<<20+17)
	for _, algorithm := range algorithms {
		c := testenv.Must(chunk.New(chunk.Config{Algorithm: algorithm}))
		var want []chunk.Entry
		offset := int64(0)
		for piece, err := range c.Read(t.Context(), iotest.DataErrReader(bytes.NewReader(data))) {
			testenv.OK(t, err)
			want, offset = append(want, chunk.Entry{Offset: offset, Length: len(piece), Digest: sha256.Sum256(piece)}), offset+int64(len(piece))
		}
		testenv.Equal(t, "Read agrees with Split", slices.EqualFunc(want, slices.Collect(c.Split(data)), func(e chunk.Entry, piece []byte) bool {
			return e.Digest == sha256.Sum256(piece)
		}), true)
		for _, threads := range []int{1, 3} {
			runtime.GOMAXPROCS(threads)
			var got []chunk.Entry
			testenv.OK(t, c.List(t.Context(), iotest.HalfReader(bytes.NewReader(data)), func(entry chunk.Entry) error {
				got = append(got, entry)
				return nil
			}))
			testenv.Equal(t, "List agrees with Read", slices.Equal(got, want), true)
		}
	}
}

func TestSizesSpreadRoundTheAverage(t *testing.T) {
	data := testenv.RandomBytes(3, 8<<20)
	for _, algorithm := range algorithms {
		all := lengths(testenv.Must(chunk.New(chunk.Config{Algorithm: algorithm, Average: 32 << 10, Min: 16 << 10})), data)
		slices.Sort(all)
		if low, median := all[len(all)/20], all[len(all)/2]; low < 17<<10 || median < 32<<10 || median > 44<<10 {
			t.Errorf("%s: a twentieth are below %d, and half below %d", algorithm, low, median)
		}
	}
}

func TestRunsOfOneByteDoNotMakeTinyChunks(t *testing.T) {
	for _, algorithm := range algorithms {
		c := testenv.Must(chunk.New(chunk.Config{Algorithm: algorithm}))
		for b := range 256 {
			if first := lengths(c, bytes.Repeat([]byte{byte(b)}, 40<<10))[0]; first < 8<<10 || first > 32<<10 {
				t.Errorf("%s: a run of %#x gives chunks of %d", algorithm, b, first)
			}
		}
	}
}

func TestBadConfigs(t *testing.T) {
	for config, cause := range map[chunk.Config]string{
		{Algorithm: "rabin"}: `unknown algorithm "rabin"`,
		{Average: 8000}:      "power of two",
		{Average: -8192}:     "power of two",
		{Average: 32 << 20}:  "16 MiB",
		{Min: 16384}:         "below the average of 8192",
		{Min: 8}:             "at least 64",
		{Max: 4096}:          "above the average of 8192",
		{Max: 1 << 30}:       "256 MiB",
	} {
		_, err := chunk.New(config)
		testenv.ErrorHas(t, err, cause)
	}
}

func TestErrorsEndReading(t *testing.T) {
	c := testenv.Must(chunk.New(chunk.Config{}))
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for ctx, want := range map[context.Context]error{t.Context(): io.ErrUnexpectedEOF, cancelled: context.Canceled} {
		var errs []error
		for _, err := range c.Read(ctx, iotest.ErrReader(io.ErrUnexpectedEOF)) {
			errs = append(errs, err)
		}
		testenv.Equal(t, "Read", errs, []error{want})
		_, err := c.Common(ctx, bytes.NewReader(nil), iotest.ErrReader(io.ErrUnexpectedEOF))
		testenv.Equal(t, "Common", err, want)
	}
}

func TestCommon(t *testing.T) {
	c := testenv.Must(chunk.New(chunk.Config{Average: 1024}))
	x, y, zeros := testenv.RandomBytes(4, 100_000), testenv.RandomBytes(5, 100_000), make([]byte, 100_000)
	a, b := slices.Concat(x, zeros, y), slices.Concat(y, testenv.RandomBytes(6, 5000), x, zeros)
	ranges, shared := testenv.Must(c.Common(t.Context(), bytes.NewReader(a), bytes.NewReader(b))), int64(0)
	for _, r := range ranges {
		testenv.Equal(t, "the bytes are equal", bytes.Equal(a[r.A:][:r.Length], b[r.B:][:r.Length]), true)
		shared += r.Length
	}
	if len(ranges) != 2 || shared < 285_000 {
		t.Errorf("got %v, want two ranges of nearly 300,000 bytes", ranges)
	}
}

func TestSurvey(t *testing.T) {
	c := testenv.Must(chunk.New(chunk.Config{}))
	x, y := testenv.RandomBytes(7, 1<<20+1), testenv.RandomBytes(8, 100)
	got := testenv.Must(c.Survey(t.Context(), func(yield func(io.Reader, error) bool) {
		for _, data := range [][]byte{y, x, nil, make([]byte, 96<<10), y, x} {
			if !yield(bytes.NewReader(data), nil) {
				return
			}
		}
	}))
	n, size := int64(len(lengths(c, x)))+1, int64(len(x)+len(y))
	testenv.Equal(t, "survey", *got, chunk.Survey{
		Bytes: 2*size + 96<<10, UniqueBytes: size + 32<<10, Chunks: 2*n + 3, UniqueChunks: n + 1,
		Overlaps: []chunk.Overlap{{File: 5, Source: 1, Bytes: 1<<20 + 1}, {File: 3, Source: 3, Bytes: 64 << 10}, {File: 4, Source: 0, Bytes: 100}},
	})
}
