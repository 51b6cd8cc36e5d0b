package delta_test

import (
	"bytes"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/hashloom/hashloom/delta"
	"github.com/hashloom/hashloom/internal/testenv"
)

func TestAgainstRdiff(t *testing.T) {
	program := testenv.Program(t, "rdiff")
	rdiff := func(stdin []byte, args ...string) []byte {
		command := exec.Command(program, args...)
		command.Stdin = bytes.NewReader(stdin)
		out, err := command.Output()
		testenv.OK(t, err)
		return out
	}
	for _, kind := range kinds {
		weak, strong, _ := strings.Cut(string(kind), "-")
		for _, c := range []struct{ size, block, sum int }{{0, 256, 8}, {1, 1, 16}, {5000, 7, 8}, {4096, 256, 12}, {600_001, 1000, 16}, {600_001, 2048, 8}} {
			name := fmt.Sprint(kind, c)
			old := testenv.RandomBytes(1, c.size)
			updated := slices.Concat(old[c.size/2:], testenv.RandomBytes(2, c.size/8), make([]byte, c.size/8), old[c.size/9:])
			oldFile := testenv.File(t, "old", string(old))

			signature := sign(t, old, delta.Config{Kind: kind, BlockSize: c.block, SumSize: c.sum})
			theirs := rdiff(old, "-R", weak, "-H", strong, "-b", fmt.Sprint(c.block), "-S", fmt.Sprint(c.sum), "signature")
			testenv.Equal(t, name+": the signatures are equal", bytes.Equal(signature, theirs), true)

			ours := roundTrip(t, signature, old, updated)
			testenv.Equal(t, name+": rdiff applies our delta", bytes.Equal(rdiff(ours, "patch", oldFile), updated), true)

			theirs = rdiff(updated, "delta", testenv.File(t, "signature", string(signature)))
			result, verified, err := apply(old, theirs)
			testenv.OK(t, err)
			testenv.Equal(t, name+": we apply rdiff's delta, unverified", bytes.Equal(result, updated) && !verified, true)
			testenv.Equal(t, name+": our delta is no larger, but for the digest", len(ours) <= len(theirs)+oneCopySize, true)
		}
	}
}
