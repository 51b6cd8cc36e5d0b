package geohash

import (
	"fmt"
	"math"
)

// A Point is a place, in degrees: latitude from -90 to 90, and longitude from
// -180 to 180.
type Point struct {
	Lat, Lon float64
}

// Validate returns an error unless the point is on the map.
func (p Point) Validate() error {
	lat, lon := math.Abs(p.Lat), math.Abs(p.Lon)
	switch {
	case lat <= 90 && lon <= 180:
		return nil
	case lat <= 180 && lon <= 90:
		return fmt.Errorf("latitude %v is not from -90 to 90; latitude and longitude look swapped", p.Lat)
	case lat <= 90:
		return fmt.Errorf("longitude %v is not from -180 to 180", p.Lon)
	}
	return fmt.Errorf("latitude %v is not from -90 to 90", p.Lat)
}

// onMap is Validate in a form that is inlined.
func onMap(lat, lon float64) bool { return math.Abs(lat) <= 90 && math.Abs(lon) <= 180 }

// The finest grid has 2^32 columns and as many rows, so a column is 45 / 2^29
// degrees wide and a row half as high.
const (
	columnWidth = 360.0 / (1 << 32)
	rowHeight   = 180.0 / (1 << 32)
)

func column(lon float64) uint32 { return capped(rawColumn(lon)) }
func row(lat float64) uint32    { return capped(rawRow(lat)) }

// capped puts latitude 90 and longitude 180 in the last cells.
func capped(line uint64) uint32 { return uint32(min(line, math.MaxUint32)) }

// rawColumn and rawRow fit in 32 bits only for what is inside the grid.
func rawColumn(lon float64) uint64 { return gridLine(lon * (45 / columnWidth)) }
func rawRow(lat float64) uint64    { return gridLine(lat * (45 / rowHeight)) }

// gridLine takes 45ths of a cell from the middle of the map. Adding 180 to a
// longitude could round it into the next cell, but scaling by a power of two is
// exact, and so are sums of whole numbers. Less 22, their quotient by 45 is nearest
// to its floor, which adding the rounder leaves in the low bits.
func gridLine(scaled float64) uint64 {
	const rounder, rounderBits = 3 << 51, 0x4338 << 48
	return math.Float64bits((math.Floor(scaled)+(45<<31-22))*(1.0/45)+rounder) - rounderBits
}
