package neardup_test

import (
	"context"
	"fmt"
	"log"

	"github.com/hashloom/hashloom/neardup"
)

func ExampleCorpus_Dedup() {
	corpus, _ := neardup.NewCorpus(neardup.Config{})
	defer corpus.Close()
	for _, text := range []string{
		"The ferry to the island leaves at nine every morning, weather permitting.",
		"Leave the dough to rise for an hour in a warm place.",
		"Note: the ferry to the island leaves at nine every morning (weather permitting)",
	} {
		if err := corpus.Add(text); err != nil {
			log.Print(err)
			return
		}
	}
	stats, err := corpus.Dedup(context.Background(), func(p neardup.Pair) error {
		fmt.Printf("drop %d for %d: %.2f\n", p.Later, p.Earlier, p.Similarity)
		return nil
	})
	fmt.Println(stats.Dropped, err)
	// Output:
	// drop 2 for 0: 0.89
	// 1 <nil>
}

func ExampleIndex() {
	index, _ := neardup.NewIndex(neardup.IndexConfig{})
	_, _ = index.Add("weather", "今天天气很好，我们去图书馆看书。")
	fmt.Println(index.Query(nil, "今天天气很好 我们去图书馆看书"))
	// Output: [{weather 1}]
}
