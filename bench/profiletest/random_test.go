// Package profiletest checks the profiles and adapters against the real
// programs and libraries, on random nodes and keys.
package profiletest

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/hashloom/hashloom/internal/testenv"
	"github.com/hashloom/hashloom/placement"
)

var seed = flag.Uint64("seed", 1, "the seed of the random nodes and keys")

func newRandom() *rand.Rand { return rand.New(rand.NewPCG(*seed, 0)) }

// randomKeys returns keys that memcached takes, some with hash tags and some not ASCII.
func randomKeys(random *rand.Rand, n int) []string {
	alphabet := []rune("abcdefghijklmnopqrstuvwxyz0123456789:/_-{}é東")
	keys := make([]string, n)
	for i := range keys {
		var key strings.Builder
		for range 1 + random.IntN(40) {
			key.WriteRune(alphabet[random.IntN(len(alphabet))])
		}
		keys[i] = key.String()
	}
	return keys
}

// randomNodes returns nodes named as loopback addresses, which nothing dials.
func randomNodes(random *rand.Rand, heaviest int) []placement.Node {
	nodes := make([]placement.Node, 1+random.IntN(60))
	for i := range nodes {
		nodes[i] = placement.Node{Name: fmt.Sprintf("127.%d.%d.1:%d", i, random.IntN(256), 1+random.IntN(65535)), Weight: 1 + random.IntN(heaviest)}
	}
	return nodes
}

func namesOf(nodes []placement.Node) (names []string) {
	for _, node := range nodes {
		names = append(names, node.Name)
	}
	return names
}

func build(algorithm placement.Algorithm, nodes []placement.Node) *placement.Table {
	return testenv.Must(placement.New(nodes, placement.Config{Algorithm: algorithm}))
}
