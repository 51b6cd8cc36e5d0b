package geohash_test

import (
	"fmt"
	"log"

	"github.com/hashloom/hashloom/geohash"
)

func ExampleEncode() {
	hash, err := geohash.Encode(57.64911, 10.40744, 7)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(hash)
	// Output: u4pruyd
}

func ExampleIndex() {
	names := []string{"Paris", "London", "Brussels"}
	index, err := geohash.NewIndex([]geohash.Point{{Lat: 48.857, Lon: 2.352}, {Lat: 51.507, Lon: -0.128}, {Lat: 50.847, Lon: 4.357}})
	if err != nil {
		log.Fatal(err)
	}
	lille := geohash.Point{Lat: 50.629, Lon: 3.057}
	for _, hit := range index.Nearest(nil, lille, 2) {
		fmt.Printf("%s, %.0f km\n", names[hit.Index], hit.Metres/1000)
	}
	// Output:
	// Brussels, 95 km
	// Paris, 204 km
}

func ExampleCover() {
	ranges, err := geohash.Cover(geohash.Box{South: 1, West: 1, North: 80, East: 80}, geohash.CoverConfig{Bits: geohash.CharBits})
	if err != nil {
		log.Fatal(err)
	}
	for _, r := range ranges {
		first, last := r.Text()
		fmt.Printf("WHERE geohash BETWEEN '%s' AND '%s~'\n", first, last)
	}
	// Output: WHERE geohash BETWEEN 's' AND 'v~'
}
