package geohash

import (
	"fmt"
	"math"
)

// A Circle is the points within a distance of its centre, its edge included.
type Circle struct {
	Centre Point
	Metres float64
}

// Validate returns an error unless the centre is on the map and the radius is not
// negative. A radius may be larger than the Earth.
func (c Circle) Validate() error {
	if !(c.Metres >= 0) {
		return fmt.Errorf("a radius must be 0 or more, not %v", c.Metres)
	}
	return c.Centre.Validate()
}

// angle returns the radius in radians, widened against rounding.
func (c Circle) angle() float64 { return min(c.Metres/EarthRadius*slack+1e-14, math.Pi) }

// Box returns a box that holds the circle.
func (c Circle) Box() Box {
	height := c.angle() / radians
	b := Box{max(c.Centre.Lat-height, -90), -180, min(c.Centre.Lat+height, 90), 180}
	if width := c.halfWidth(); width < 180 {
		if b.West = c.Centre.Lon - width; b.West < -180 {
			b.West += 360
		}
		if b.East = c.Centre.Lon + width; b.East > 180 {
			b.East -= 360
		}
	}
	return b
}

// halfWidth bounds the degrees of longitude from the centre to any point of the circle.
func (c Circle) halfWidth() float64 {
	angle := c.angle()
	if math.Abs(c.Centre.Lat)+angle/radians >= 90 {
		return 180
	}
	sine := min(1, sin(angle)/cosDegrees(c.Centre.Lat)*slack)
	if sine < 0.5 {
		return sine * (1 + sine*sine/4) / radians // above the arcsine, and cheaper
	}
	return math.Asin(sine) / radians
}
