package filter_test

import (
	"context"
	"fmt"
	"log"

	"github.com/hashloom/hashloom/filter"
)

func ExampleBloom() {
	seen, err := filter.NewBloom(filter.Config{Capacity: 1_000_000, Rate: 0.0001})
	if err != nil {
		log.Fatal(err)
	}
	for _, link := range []string{"https://a.example/", "https://b.example/", "https://a.example/"} {
		if seen.Add(link) {
			fmt.Println("fetch", link)
		}
	}
	// Output:
	// fetch https://a.example/
	// fetch https://b.example/
}

func ExampleNewFuse() {
	listed, err := filter.NewFuse(context.Background(), []string{"spam.example", "scam.example"}, filter.Config{Rate: 1e-6})
	if err != nil {
		log.Fatal(err)
	}
	found := make([]bool, 2)
	listed.HasBatch([]string{"spam.example", "fine.example"}, found)
	fmt.Println(found)
	// Output: [true false]
}

func ExampleBloomSize() {
	size, err := filter.BloomSize(filter.Config{Capacity: 1e9, Rate: 0.01})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f GB, and %.0f%% with twice the keys\n", float64(size.Bits)/8e9, 100*filter.BloomRate(size, 2e9))
	// Output: 1.26 GB, and 17% with twice the keys
}
