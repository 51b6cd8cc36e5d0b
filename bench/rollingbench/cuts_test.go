package rollingbench

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hashloom/hashloom/chunk"
)

func TestCutsAreBuildbarns(t *testing.T) {
	data := make([]byte, 8<<20)
	if _, err := rand.NewChaCha8([32]byte{}).Read(data); err != nil {
		t.Fatal(err)
	}
	for average := chunk.MinAverage; average <= 64<<10; average *= 2 {
		ours, theirs := slices.Collect(splitOurs(chunk.FastCDC)(data, average)), slices.Collect(splitBuildbarn(data, average))
		if !slices.EqualFunc(ours, theirs, bytes.Equal) {
			t.Errorf("the cuts differ at an average of %d", average)
		}
	}
}
