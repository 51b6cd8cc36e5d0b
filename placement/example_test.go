package placement_test

import (
	"context"
	"fmt"
	"log"

	"github.com/hashloom/hashloom/placement"
)

func Example() {
	table, err := placement.New([]placement.Node{
		{Name: "a", Addr: "192.0.2.1:6379"},
		{Name: "b", Addr: "192.0.2.2:6379"},
		{Name: "c", Addr: "192.0.2.3:6379", Weight: 2},
	}, placement.Config{})
	if err != nil {
		log.Fatal(err)
	}
	node := table.Locate("user:17")
	fmt.Println(node.Name, node.Addr)
	// Output:
	// b 192.0.2.2:6379
}

func ExampleTable_Replicas() {
	table, err := placement.New([]placement.Node{
		{Name: "a", Zone: "east"}, {Name: "b", Zone: "east"},
		{Name: "c", Zone: "west"}, {Name: "d", Zone: "west"},
	}, placement.Config{})
	if err != nil {
		log.Fatal(err)
	}
	for _, node := range table.Replicas(nil, "user:17", 3) {
		fmt.Println(node.Name, node.Zone)
	}
	// Output:
	// b east
	// c west
	// d west
}

func ExampleNewPlan() {
	before, err := placement.New([]placement.Node{{Name: "a"}, {Name: "b"}}, placement.Config{})
	if err != nil {
		log.Fatal(err)
	}
	after, err := before.With(placement.Node{Name: "c"})
	if err != nil {
		log.Fatal(err)
	}
	plan, err := placement.NewPlan(context.Background(), before, after, placement.PlanConfig{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f%% move; the least possible is %.1f%%\n", 100*plan.Moved, 100*plan.Minimum)
	for _, t := range plan.Transfers {
		fmt.Printf("%s gives %.1f%% to %s\n", t.From, 100*t.Share, t.To)
	}
	// Output:
	// 33.4% move; the least possible is 33.4%
	// b gives 16.8% to c
	// a gives 16.7% to c
}

func ExampleBalancer() {
	table, err := placement.New([]placement.Node{{Name: "a"}, {Name: "b"}, {Name: "c"}, {Name: "d"}}, placement.Config{})
	if err != nil {
		log.Fatal(err)
	}
	balancer, err := placement.NewBalancer(table, placement.BalancerConfig{Floor: 8})
	if err != nil {
		log.Fatal(err)
	}
	for range 20 {
		ticket := balancer.Acquire("hot key")
		defer ticket.Release() // when the request to ticket.Node() is over
	}
	for _, load := range balancer.Loads() {
		fmt.Println(load.Node.Name, load.Load)
	}
	// Output:
	// a 8
	// b 8
	// c 4
	// d 0
}

func ExampleCatalog() {
	table, err := placement.New([]placement.Node{{Name: "a"}, {Name: "b"}}, placement.Config{})
	if err != nil {
		log.Fatal(err)
	}
	var catalog placement.Catalog
	if err := catalog.Swap(7, map[string]*placement.Table{"carts": table, "users": table}); err != nil {
		log.Fatal(err)
	}
	if carts, ok := catalog.Table("carts"); ok {
		fmt.Println(carts.Locate("cart:9").Name)
	}
	fmt.Println(catalog.Swap(6, nil))
	// Output:
	// a
	// stale version: 6 is older than 7
}
