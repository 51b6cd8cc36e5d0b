package geohash

import (
	"cmp"
	"fmt"
	"iter"
	"math"
)

// MaxBits is the precision of the finest cells, which are under 1 cm wide.
const MaxBits = 64

// A Cell is what a geohash names: one of the parts that halving the map gives,
// by longitude and latitude in turn. It holds its southern and western edges. The
// zero Cell is the whole map.
type Cell struct {
	x, y uint32 // of its corner in the finest grid
	bits uint8
}

func checkBits(bits int) error {
	if bits < 0 || bits > MaxBits {
		return fmt.Errorf("the precision must be from 0 to %d bits, not %d", MaxBits, bits)
	}
	return nil
}

// CellAt returns the cell of a point at a precision in bits.
func CellAt(p Point, bits int) (Cell, error) {
	if err := cmp.Or(p.Validate(), checkBits(bits)); err != nil {
		return Cell{}, err
	}
	return Cell{column(p.Lon), row(p.Lat), MaxBits}.Parent(bits), nil
}

// FromInt returns the cell that a number of so many bits names. It undoes [Cell.Int].
func FromInt(hash uint64, bits int) (Cell, error) {
	if err := checkBits(bits); err != nil {
		return Cell{}, err
	}
	if hash>>bits != 0 {
		return Cell{}, fmt.Errorf("%d does not fit in %d bits", hash, bits)
	}
	return cellOfKey(hash<<(MaxBits-bits), bits), nil
}

func cellOfKey(key uint64, bits int) Cell {
	x, y := deinterleave(key)
	return Cell{x, y, MaxBits}.Parent(bits)
}

// Bits returns the precision.
func (c Cell) Bits() int { return int(c.bits) }

// Int returns the geohash as a number of [Cell.Bits] bits.
func (c Cell) Int() uint64 { return interleave(c.x, c.y) >> (MaxBits - c.bits) }

// Keys returns the lowest and the highest [EncodeInt] of the points in the cell.
func (c Cell) Keys() (first, last uint64) {
	first = interleave(c.x, c.y)
	return first, first | math.MaxUint64>>c.bits
}

// String returns the geohash as text. It leaves out bits that do not fill a character.
func (c Cell) String() string {
	var buffer [MaxChars]byte
	return string(c.Append(buffer[:0]))
}

// Append appends what [Cell.String] returns to dst.
func (c Cell) Append(dst []byte) []byte { return appendText(dst, c.x, c.y, c.Bits()/CharBits) }

// width and height count in columns and rows of the finest grid.
func (c Cell) width() int64  { return 1 << 32 >> ((c.bits + 1) / 2 & 63) }
func (c Cell) height() int64 { return 1 << 32 >> (c.bits / 2 & 63) }

func (c Cell) rect() rect {
	return rect{c.x, c.x + uint32(c.width()-1), c.y, c.y + uint32(c.height()-1)}
}

// Centre returns the middle of the cell.
func (c Cell) Centre() Point {
	return Point{
		Lat: float64(2*int64(c.y)+c.height())*(rowHeight/2) - 90,
		Lon: float64(2*int64(c.x)+c.width())*(columnWidth/2) - 180,
	}
}

// Box returns the edges of the cell.
func (c Cell) Box() Box {
	south, west := float64(c.y)*rowHeight-90, float64(c.x)*columnWidth-180
	return Box{south, west, south + float64(c.height())*rowHeight, west + float64(c.width())*columnWidth}
}

// Parent returns the cell that holds c at a coarser precision, or c itself if
// bits is not coarser. One character less is c.Bits() - [CharBits].
func (c Cell) Parent(bits int) Cell {
	c.bits = uint8(max(0, min(bits, c.Bits())))
	c.x &^= uint32(c.width() - 1)
	c.y &^= uint32(c.height() - 1)
	return c
}

// Children yields, in key order, the cells that c holds at a finer precision, or
// c itself if bits is not finer.
func (c Cell) Children(bits int) iter.Seq[Cell] {
	first, last := c.Keys()
	return Range{first, last, min(max(bits, c.Bits()), MaxBits)}.Cells()
}

// A Direction is a point of the compass.
type Direction uint8

// The directions, clockwise.
const (
	North Direction = iota
	NorthEast
	East
	SouthEast
	South
	SouthWest
	West
	NorthWest
)

var (
	eastward  = [8]int64{0, 1, 1, 1, 0, -1, -1, -1}
	northward = [8]int64{1, 1, 0, -1, -1, -1, 0, 1}
)

func (d Direction) String() string {
	return [8]string{"N", "NE", "E", "SE", "S", "SW", "W", "NW"}[d%8]
}

// Neighbor returns the cell of the same precision beside c. Longitude wraps round,
// but there is no cell beyond a pole: it then returns false.
func (c Cell) Neighbor(d Direction) (Cell, bool) {
	y := int64(c.y) + northward[d%8]*c.height()
	if y>>32 != 0 {
		return Cell{}, false
	}
	return Cell{c.x + uint32(eastward[d%8]*c.width()), uint32(y), c.bits}, true
}
