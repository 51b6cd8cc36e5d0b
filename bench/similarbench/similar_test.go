package similarbench

import (
	"encoding/hex"
	"os/exec"
	"strings"
	"testing"

	"github.com/hashloom/hashloom/internal/testenv"
	"github.com/hashloom/hashloom/minhash"
)

func TestTruthAgreesWithBruteForce(t *testing.T) {
	var texts []string
	for next := pages(5); len(texts) < 200; {
		texts = append(texts, string(next()))
	}
	sets, want := numberShingles(texts), map[pair]bool{}
	for later := range sets {
		for earlier := range later {
			if alike(sets[earlier], sets[later]) {
				want[pair{earlier, later}] = true
			}
		}
	}
	testenv.Equal(t, "some pairs, not all", len(want) > 0 && len(want) < 199*100, true)
	testenv.Equal(t, "pairs", truePairs(sets), want)
}

func TestSignaturesEqualDatasketchs(t *testing.T) {
	const script = `
import sys
from datasketch import LeanMinHash, MinHash
m = MinHash(num_perm=700, seed=4000000000)
m.update_batch([item.encode() for item in sys.argv[1:]])
lean = LeanMinHash(m)
out = bytearray(lean.bytesize("<"))
lean.serialize(out, "<")
print(out.hex())`
	if python() == "python3" && exec.Command(python(), "-c", "import datasketch").Run() != nil {
		t.Skip("set HASHLOOM_PYTHON to a Python that has datasketch")
	}
	items := []string{"a", "", "世界", "a longer item"}
	output, _ := run(exec.Command(testenv.Program(t, python()), append([]string{"-c", script}, items...)...))
	d := testenv.Must(minhash.NewDatasketch(700, 4000000000))
	testenv.Equal(t, "bytes", hex.EncodeToString(d.AppendLean(nil, d.Sign(nil, items))), strings.TrimSpace(string(output)))
}
