package minhash_test

import (
	"fmt"

	"github.com/hashloom/hashloom/minhash"
	"github.com/hashloom/hashloom/shingle"
)

func ExampleIndex() {
	shingler, _ := shingle.New(shingle.Config{})
	hasher, _ := minhash.New(minhash.Config{})
	sign := func(text string) minhash.Signature { return hasher.Sign(nil, shingler.Append(nil, text)) }

	index, _ := minhash.NewIndex[string](minhash.IndexConfig{})
	index.Insert("ferry", sign("The ferry to the island leaves at nine, weather permitting."))
	index.Insert("bread", sign("Leave the dough to rise for an hour in a warm place."))
	fmt.Println(index.Query(nil, sign("THE FERRY to the island leaves at nine (weather permitting)")))
	// Output: [{ferry 1}]
}
