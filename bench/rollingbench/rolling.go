// Package rollingbench measures packages rolling, chunk and delta, and their commands.
package rollingbench

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"github.com/hashloom/hashloom/bench/harness"
)

// Rolling runs the rows.
func Rolling(s *harness.Suite) {
	b := &bench{Suite: s, hashloom: sync.OnceValue(s.Hashloom)}
	b.small = b.newPair("small", "golang.org/x/tools", "v0.46.0", "v0.53.0")
	b.large = b.newPair("large", "github.com/aws/aws-sdk-go", "v1.54.19", "v1.55.8")
	b.windows()
	b.cuts()
	b.dedup()
	b.search()
	b.deltas()
}

type bench struct {
	*harness.Suite
	hashloom     func() string
	small, large pair
}

// A pair is two versions of a file, each made on first use.
type pair struct {
	name     string
	old, new func() string // the paths
}

// newPair packs two releases of a Go module. A toy pair is made up.
func (b *bench) newPair(name, module, oldVersion, newVersion string) pair {
	pack := func(version string) func() string {
		return sync.OnceValue(func() string {
			words := harness.RandomKeys(10_000, 2, 60).Strings
			path := b.File(name+version, []byte(strings.Join(slices.Insert(words, 5000, version), "\n")))
			if b.toy() {
				return path
			}
			download := exec.Command("go", "mod", "download", "-json", module+"@"+version)
			download.Dir, download.Stderr = os.TempDir(), os.Stderr
			var found struct{ Dir string }
			harness.Check(json.Unmarshal(harness.Must(download.Output()), &found))
			harness.Process("tar", "--sort=name", "--mtime=@0", "--owner=0", "--group=0", "--numeric-owner",
				"--mode=a=rX", "--format=gnu", "-C", found.Dir, "-cf", path, ".")(1)
			return path
		})
	}
	return pair{name, pack(oldVersion), pack(newVersion)}
}

func (b *bench) toy() bool { return b.Size(0, 1) == 1 }

func read(path string) []byte { return harness.Must(os.ReadFile(path)) }

// random returns 64 MiB of random bytes.
func (b *bench) random(seed byte) []byte {
	data := make([]byte, b.Size(64<<20, 128<<10))
	harness.Must(rand.NewChaCha8([32]byte{seed}).Read(data))
	return data
}

// text returns 64 MiB of source code.
func (b *bench) text() []byte {
	size := b.Size(64<<20, 128<<10)
	return slices.Clone(read(b.large.new())[size : 2*size])
}

// over makes the loop of a contender that works through data.
func over(data func() []byte, body func([]byte) int) func() harness.Loop {
	return func() harness.Loop {
		data := data()
		return harness.Repeat(func() { harness.Sink += body(data) })
	}
}
