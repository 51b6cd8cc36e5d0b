package socialhash_test

import (
	"context"
	"fmt"
	"log"

	"github.com/hashloom/hashloom/placement"
	"github.com/hashloom/hashloom/socialhash"
)

func Example() {
	ctx := context.Background()
	var b socialhash.Builder
	b.AddQuery(9, b.Object("ann"), b.Object("bob"))
	b.AddQuery(9, b.Object("cat"), b.Object("dan"))
	b.AddQuery(2, b.Object("bob"), b.Object("cat"))
	workload, err := b.Build()
	if err != nil {
		log.Fatal(err)
	}
	assignment, err := socialhash.Partition(ctx, workload, socialhash.Config{Groups: 2})
	if err != nil {
		log.Fatal(err)
	}
	score := workload.Score(assignment)

	var groups []socialhash.Group
	for _, load := range score.Loads {
		groups = append(groups, socialhash.Group{History: [][]float64{{float64(load.Requests)}}})
	}
	nodes := []placement.Node{{Name: "east"}, {Name: "west"}}
	plan, err := socialhash.Balance(ctx, nodes, groups, socialhash.BalanceConfig{})
	if err != nil {
		log.Fatal(err)
	}
	table, err := socialhash.NewTable(assignment, nodes, plan.Owners)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(score.Fanout, table.Locate("ann") == table.Locate("bob"), table.Locate("ann") == table.Locate("dan"))
	// Output: 1.1 true false
}
