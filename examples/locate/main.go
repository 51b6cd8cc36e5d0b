// Command locate prints the node that owns a key.
package main

import (
	"fmt"
	"log"

	"github.com/hashloom/hashloom/placement"
)

func main() {
	nodes := []placement.Node{{Name: "cache-1"}, {Name: "cache-2"}, {Name: "cache-3"}, {Name: "cache-4"}}
	table, err := placement.New(nodes, placement.Config{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(table.Locate("user:17").Name)
}
