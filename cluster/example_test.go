package cluster_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/hashloom/hashloom/cluster"
	"github.com/hashloom/hashloom/placement"
)

// A process joins a table and follows it. This needs a running hashloomd.
func Example() {
	ctx := context.Background()
	client, err := cluster.NewClient(cluster.Config{})
	if err != nil {
		log.Fatal(err)
	}
	member, err := client.Join(ctx, cluster.JoinConfig{Table: "carts", Node: placement.Node{Name: "cart-1", Addr: "127.0.0.1:9001"}})
	if err != nil {
		log.Fatal(err)
	}
	watcher, err := client.Watch(ctx, cluster.WatchConfig{Tables: []string{"carts"}, OnChange: func(change cluster.Change) {
		if change.Lost("cart-1", "user:17") {
			fmt.Println("time to put that cart away")
		}
	}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(watcher.View("carts").Locate("user:17").Addr)

	watcher.Close()
	if err := member.Close(); err != nil {
		log.Fatal(err)
	}
}

func ExampleTransport() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprint(w, "cart-1 has ", r.URL.Path)
	}))
	defer server.Close()
	table, _ := placement.New([]placement.Node{{Name: "cart-1", Addr: server.URL}}, placement.Config{})

	transport, _ := cluster.NewTransport(cluster.TransportConfig{
		Table: func() *placement.Table { return table }, // or watcher.View("carts").Table
		Key:   func(r *http.Request) string { return r.URL.Path },
	})
	resp, err := (&http.Client{Transport: transport}).Get("http://carts/user/17")
	if err != nil {
		fmt.Println(err)
		return
	}
	body, _ := io.ReadAll(resp.Body)
	fmt.Println(string(body), resp.Body.Close())
	// Output: cart-1 has /user/17 <nil>
}
