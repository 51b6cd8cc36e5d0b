package hashtable_test

import (
	"fmt"
	"hash/maphash"
	"slices"

	"github.com/hashloom/hashloom/hashtable"
)

func ExampleMap_GetBatch() {
	stock := hashtable.NewMap[string, int](0)
	stock.Put("apples", 3)
	counts, found := make([]int, 2), make([]bool, 2)
	stock.GetBatch([]string{"apples", "pears"}, counts, found)
	fmt.Println(counts, found)
	// Output: [3 0] [true false]
}

func ExampleFuncMap() {
	type series struct{ labels []string }
	samples := hashtable.NewFuncMap[series, int](0, func(seed maphash.Seed, s series) uint64 {
		var h maphash.Hash
		h.SetSeed(seed)
		for _, label := range s.labels {
			maphash.WriteComparable(&h, label)
		}
		return h.Sum64()
	}, func(a, b series) bool { return slices.Equal(a.labels, b.labels) })

	samples.Put(series{[]string{"GET", "200"}}, 17)
	fmt.Println(samples.Get(series{[]string{"GET", "200"}}))
	// Output: 17 true
}

func ExamplePool() {
	peers := hashtable.NewPool[string]()
	peers.Insert("a")
	peers.Insert("b")
	peers.Delete("a")
	fmt.Println(peers.Random())
	peers.Delete("b")
	_, ok := peers.Random()
	fmt.Println(ok)
	// Output:
	// b true
	// false
}
