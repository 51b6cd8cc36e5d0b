package delta_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/hashloom/hashloom/delta"
)

func Example() {
	ctx := context.Background()
	old := strings.Repeat("All work and no play. ", 1000)
	updated := "Chapter 1. " + old
	var signature, patch, result bytes.Buffer

	// Where the old file is.
	if err := delta.Sign(ctx, &signature, strings.NewReader(old), delta.Config{FileSize: int64(len(old))}); err != nil {
		log.Fatal(err)
	}

	// Where the new file is.
	blocks, err := delta.ReadSignature(&signature)
	if err != nil {
		log.Fatal(err)
	}
	if err := delta.Create(ctx, &patch, blocks, strings.NewReader(updated)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(patch.Len(), "bytes stand for", len(updated))

	// Where the old file is.
	verified, err := delta.Apply(ctx, &result, strings.NewReader(old), &patch)
	fmt.Println(result.String() == updated, verified, err)
	// Output:
	// 61 bytes stand for 22011
	// true true <nil>
}
