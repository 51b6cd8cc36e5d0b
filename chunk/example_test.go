package chunk_test

import (
	"fmt"
	"log"

	"github.com/hashloom/hashloom/chunk"
)

// An insertion changes only the chunk that it falls in.
func ExampleChunker_Split() {
	chunker, err := chunk.New(chunk.Config{})
	if err != nil {
		log.Fatal(err)
	}
	var text []byte
	for i := range 5000 {
		text = fmt.Appendln(text, "line", i)
	}
	for _, version := range [][]byte{text, append([]byte("title\n"), text...)} {
		var sizes []int
		for piece := range chunker.Split(version) {
			sizes = append(sizes, len(piece))
		}
		fmt.Println(sizes)
	}
	// Output:
	// [6666 8362 10415 15589 7858]
	// [6672 8362 10415 15589 7858]
}
