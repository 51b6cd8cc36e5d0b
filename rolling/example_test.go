package rolling_test

import (
	"fmt"
	"log"

	"github.com/hashloom/hashloom/rolling"
)

func ExamplePrefixes() {
	p, err := rolling.NewPrefixes("abracadabra", rolling.PrefixesConfig{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(p.Hash(0, 4) == p.Hash(7, 11), p.Hash(0, 4) == p.Hash(3, 7))
	// Output: true false
}

func ExamplePolynomial_RollBatch() {
	p, err := rolling.NewPolynomial(rolling.PolynomialConfig{Window: 2, Base: 1000})
	if err != nil {
		log.Fatal(err)
	}
	hashes := make([]uint64, 4)
	p.RollBatch([]byte{1, 2, 3, 4}, hashes)
	fmt.Println(hashes, p.Roll(5))
	// Output: [1 1002 2003 3004] 4005
}

func ExampleMatcher_All() {
	patterns := []string{"loom", "hash", "ash"}
	m, err := rolling.NewMatcher(patterns)
	if err != nil {
		log.Fatal(err)
	}
	for match := range m.All([]byte("hashloom")) {
		fmt.Println(match.Start, patterns[match.Pattern])
	}
	// Output:
	// 0 hash
	// 1 ash
	// 4 loom
}
