package harness

import (
	"math/rand/v2"
)

// Keys is a list of random keys, stored one after another, in both the forms
// that libraries take.
type Keys struct {
	Strings []string
	Bytes   [][]byte
}

// RandomKeys returns count keys whose lengths are uniform from shortest to
// longest, in random order. The same arguments give the same keys.
func RandomKeys(count, shortest, longest int) Keys {
	const alphabet = "abcdefghijklmnopqrstuvwxyz0123456789"
	random := rand.New(rand.NewPCG(uint64(shortest), uint64(longest)))
	var raw []byte
	ends := make([]int, count)
	for i := range ends {
		for range shortest + random.IntN(longest-shortest+1) {
			raw = append(raw, alphabet[random.IntN(len(alphabet))])
		}
		ends[i] = len(raw)
	}
	keys := Keys{make([]string, count), make([][]byte, count)}
	text, start := string(raw), 0
	for i, end := range ends {
		keys.Strings[i], keys.Bytes[i] = text[start:end], raw[start:end:end]
		start = end
	}
	return keys
}

// Over makes a Loop that feeds keys to body, going on where it left off and
// wrapping round. The loop over each stretch is body's own, so that the call
// under test is compiled as a user's would be.
func Over[K any](keys []K, body func(stretch []K) int) Loop {
	rest := keys
	return func(n int) (result int) {
		for n > 0 {
			if len(rest) == 0 {
				rest = keys
			}
			stretch := rest[:min(n, len(rest))]
			result += body(stretch)
			rest, n = rest[len(stretch):], n-len(stretch)
		}
		return result
	}
}
