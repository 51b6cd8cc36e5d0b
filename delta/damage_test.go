package delta_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/hashloom/hashloom/delta"
	"github.com/hashloom/hashloom/internal/testenv"
)

type refusal struct {
	is    error
	cause string
}

func (r refusal) check(t *testing.T, err error) {
	t.Helper()
	testenv.ErrorHas(t, err, r.cause)
	testenv.Equal(t, err.Error()+" is "+r.is.Error(), errors.Is(err, r.is), true)
}

func TestBadSignatures(t *testing.T) {
	for text, want := range map[string]refusal{
		"":                                    {delta.ErrNotSignature, "it is empty"},
		"7273":                                {delta.ErrNotSignature, "cut short"},
		"68656c6c 6f20776f 726c6421":          {delta.ErrNotSignature, `starts with "hell"`},
		"72730236 00":                         {delta.ErrNotSignature, "but a delta"},
		"72730147 0000":                       {delta.ErrDamaged, "within its header"},
		"72730147 00000000 00000008":          {delta.ErrDamaged, "block size is 0"},
		"72730147 ffffffff 00000008":          {delta.ErrDamaged, "64 MiB"},
		"72730147 00000100 00000021":          {delta.ErrDamaged, "sum size is 33"},
		"72730146 00000100 00000014":          {delta.ErrDamaged, "at most 16"},
		"72730147 00000100 00000008 66298923": {delta.ErrDamaged, "within the sums of block 0"},
	} {
		_, err := delta.ReadSignature(bytes.NewReader(unhex(text)))
		want.check(t, err)
	}
	roundTrip(t, unhex("72730147 00000100 00000000"), nil, []byte("a sum size of 0 is legal"))
}

func TestBadDeltas(t *testing.T) {
	for text, want := range map[string]refusal{
		"":                                   {delta.ErrNotDelta, "it is empty"},
		"72730147 00000100 00000008":         {delta.ErrNotDelta, "but a signature"},
		"72730236":                           {delta.ErrDamaged, "no end command"},
		"72730236 0578":                      {delta.ErrDamaged, "within a literal"},
		"72730236 4600":                      {delta.ErrDamaged, "within a command"},
		"72730236 4100 00":                   {delta.ErrDamaged, "length 0"},
		"72730236 450000 00":                 {delta.ErrDamaged, "length 0"},
		"72730236 55":                        {delta.ErrDamaged, "unknown command 0x55"},
		"72730236 51 8000000000000000 01 00": {delta.ErrDamaged, "2^63"},
		"72730236 44 7fffffffffffffff 78":    {delta.ErrDamaged, "within a literal"},
		"72730236 44 0000000000000001 78 00": {delta.ErrDamaged, "digest"},
		"72730236 00 686c6401 99":            {delta.ErrDamaged, "digest"},
		"72730236 450803 00":                 {delta.ErrMismatch, "3 bytes from offset 8 goes past the end"},
	} {
		_, _, err := apply([]byte(digits), unhex(text))
		want.check(t, err)
	}
}

func TestEveryCommandWithoutADigest(t *testing.T) {
	patch, want := unhex("72730236 0178"), "x"
	field := func(width int, value byte) []byte { return append(make([]byte, 1<<width-1), value) }
	for p := range 4 {
		patch, want = slices.Concat(patch, []byte{byte(0x41 + p)}, field(p, 1), []byte("y")), want+"y"
		for q := range 4 {
			patch, want = slices.Concat(patch, []byte{byte(0x45 + 4*p + q)}, field(p, 3), field(q, 2)), want+"34"
		}
	}
	result, verified, err := apply([]byte(digits), append(patch, "\x00bytes after the end are ignored"...))
	testenv.OK(t, err)
	testenv.Equal(t, "result", string(result), want)
	testenv.Equal(t, "verified", verified, false)
}

func TestAWrongOldFileIsRefused(t *testing.T) {
	patch := create(t, sign(t, []byte(digits), delta.Config{BlockSize: 4}), []byte("xx4567012389"))
	_, _, err := apply([]byte("abcdefghij"), patch)
	refusal{delta.ErrMismatch, "wrong old file"}.check(t, err)
}

func TestNoCutOrChangedByteGoesUnnoticed(t *testing.T) {
	old := []byte(digits)
	signature := sign(t, old, delta.Config{BlockSize: 4})
	for _, updated := range []string{"xx4567012389", "4567xx"} {
		patch := create(t, signature, []byte(updated))
		for i := range patch {
			if _, _, err := apply(old, patch[:i]); err == nil {
				t.Fatalf("a delta cut to %d bytes was accepted", i)
			}
			for change := 1; change < 256 && (change < 4 || i < 5 || !testing.Short()); change++ {
				changed := slices.Clone(patch)
				changed[i] ^= byte(change)
				if result, verified, err := apply(old, changed); err == nil && (!verified || string(result) != updated) {
					t.Fatalf("%x was accepted and gave %q", changed, result)
				}
			}
		}
	}
}

func TestBadConfigs(t *testing.T) {
	for config, cause := range map[delta.Config]string{
		{Kind: "sha1"}:                        `unknown kind "sha1"`,
		{BlockSize: 1 << 30}:                  "64 MiB",
		{SumSize: 33}:                         "1 to 32",
		{Kind: delta.RollsumMD4, SumSize: 20}: "1 to 16",
		{FileSize: -1}:                        "negative",
	} {
		testenv.ErrorHas(t, delta.Sign(t.Context(), io.Discard, bytes.NewReader(nil), config), cause)
	}
}

func TestErrorsOfStreamsComeThrough(t *testing.T) {
	data := testenv.RandomBytes(1, 1<<20)
	signature := sign(t, nil, delta.Config{})
	s, patch := testenv.Must(delta.ReadSignature(bytes.NewReader(signature))), create(t, signature, data)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, closed := io.Pipe()
	testenv.OK(t, closed.Close())
	for name, step := range map[string]func(context.Context, io.Writer, io.Reader) error{
		"Sign": func(ctx context.Context, w io.Writer, r io.Reader) error {
			return delta.Sign(ctx, w, r, delta.Config{})
		},
		"Create": func(ctx context.Context, w io.Writer, r io.Reader) error { return delta.Create(ctx, w, s, r) },
		"Apply": func(ctx context.Context, w io.Writer, r io.Reader) error {
			_, err := delta.Apply(ctx, w, bytes.NewReader(nil), r)
			return err
		},
	} {
		testenv.Equal(t, name, step(cancelled, io.Discard, bytes.NewReader(patch)), context.Canceled)
		testenv.Equal(t, name, step(t.Context(), closed, bytes.NewReader(patch)), io.ErrClosedPipe)
		testenv.Equal(t, name, step(t.Context(), io.Discard, iotest.TimeoutReader(bytes.NewReader(patch))), iotest.ErrTimeout)
	}
}

// Whatever a signature says, the result is right or refused.
func FuzzSignature(f *testing.F) {
	old, updated := []byte(digits), []byte("xx4567012389")
	for _, kind := range kinds {
		signature := sign(f, old, delta.Config{Kind: kind, BlockSize: 4, SumSize: 1})
		for i := range signature {
			changed := slices.Clone(signature)
			changed[i] ^= 1
			f.Add(changed, updated)
		}
	}
	f.Fuzz(func(t *testing.T, signature, updated []byte) {
		if _, err := delta.ReadSignature(bytes.NewReader(signature)); err != nil {
			testenv.Equal(t, err.Error(), errors.Is(err, delta.ErrNotSignature) || errors.Is(err, delta.ErrDamaged), true)
			return
		}
		result, verified, err := apply(old, create(t, signature, updated))
		testenv.Equal(t, "right or refused", verified && bytes.Equal(result, updated) || errors.Is(err, delta.ErrMismatch), true)
	})
}

func FuzzDelta(f *testing.F) {
	old, updated := []byte(digits), "xx4567012389"
	f.Add(create(f, sign(f, old, delta.Config{BlockSize: 4}), []byte(updated)))
	f.Add(unhex("72730236 027878 450404 450004 450802 00"))
	f.Fuzz(func(t *testing.T, patch []byte) {
		result, verified, err := apply(old, patch)
		named := errors.Is(err, delta.ErrNotDelta) || errors.Is(err, delta.ErrDamaged) || errors.Is(err, delta.ErrMismatch)
		if err != nil && !named || verified && string(result) != updated {
			t.Fatalf("got %q, verified %v, error %v", result, verified, err)
		}
	})
}
