package placement_test

import (
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/hashloom/hashloom/internal/testenv"
	"github.com/hashloom/hashloom/placement"
)

func TestTrafficInBatchesAgreesWithAMap(t *testing.T) {
	random, want := rand.New(rand.NewPCG(1, 2)), map[string]placement.Volume{}
	var keys []string
	var requests, bytes []int64
	for range 60_000 {
		n := random.IntN(40_000)
		key, r, b := strings.Repeat(string(rune(n)), n%7), random.Int64N(9), random.Int64N(9)
		keys, requests, bytes = append(keys, key), append(requests, r), append(bytes, b)
		want[key] = placement.Volume{Keys: 1, Requests: want[key].Requests + r, Bytes: want[key].Bytes + b}
	}
	var traffic placement.Traffic
	added, err := traffic.AddBatch(append(keys, "bad", "after"), append(requests, -1, 1), append(bytes, 0, 0))
	testenv.ErrorHas(t, err, "negative")
	testenv.Equal(t, "added", added, len(keys))
	testenv.Equal(t, "same volumes", maps.Equal(maps.Collect(traffic.All()), want), true)
}
