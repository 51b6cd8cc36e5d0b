// Package geohash names places by the cells of a grid, and finds what is near.
//
// [Encode] and [Decode] turn points into geohashes and back. A [Cell] has a box,
// a parent, children and neighbours. [Cover] turns a circle or a box into ranges
// of keys for any ordered store, and an [Index] searches points in memory.
//
// # Guarantee
//
// A point's cell is exact, with no rounding, and the same on every CPU. Latitude
// 90 and longitude 180 are in the last cells, not the first. Searches equal a
// comparison with every point, also across the antimeridian and at the poles.
// Distances are along great circles of a sphere, which is within 0.6% of the Earth.
//
// # Cost
//
// Encoding and decoding take a few nanoseconds. An index holds about 36 bytes a
// point. Nothing allocates but to return a string or grow a slice.
//
// # Concurrency
//
// Any number of goroutines may search an Index while none changes it. All else is
// immutable.
package geohash
