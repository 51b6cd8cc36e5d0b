package geo

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/hashloom/hashloom/geohash"
)

// geohashes have as many bits as suit the job if bits is 0.
type geohashes struct {
	bits    int
	numeric bool
}

func (g geohashes) appendName(dst []byte, cell geohash.Cell) []byte {
	if g.numeric {
		return strconv.AppendUint(dst, cell.Int(), 10)
	}
	return cell.Append(dst)
}

func (g geohashes) name(cell geohash.Cell) string { return string(g.appendName(nil, cell)) }

func (g geohashes) parse(name string) (geohash.Cell, error) {
	if !g.numeric {
		return geohash.Parse(name)
	}
	hash, err := strconv.ParseUint(name, 10, 64)
	if err != nil {
		return geohash.Cell{}, fmt.Errorf("%.40q is not a whole number of %d bits", name, g.bits)
	}
	return geohash.FromInt(hash, g.bits)
}

func (g geohashes) encode(dst []byte, p geohash.Point) ([]byte, error) {
	cell, err := geohash.CellAt(p, cmp.Or(g.bits, geohash.MaxBits))
	return g.appendName(dst, cell), err
}

func (g geohashes) decode(name string) (geohash.Point, error) {
	cell, err := g.parse(name)
	return cell.Centre(), err
}

func (g geohashes) box(name string) (geohash.Box, error) {
	cell, err := g.parse(name)
	return cell.Box(), err
}

func (g geohashes) neighbors(name string) (neighbors []neighbor, err error) {
	cell, err := g.parse(name)
	for d := range geohash.NorthWest + 1 {
		if beside, exists := cell.Neighbor(d); exists {
			neighbors = append(neighbors, neighbor{g.name(beside), d.String()})
		}
	}
	return neighbors, err
}

func (g geohashes) cover(region geohash.Region, limit int) (cover, error) {
	ranges, err := geohash.Cover(region, geohash.CoverConfig{Bits: g.bits, MaxRanges: limit})
	c := make(cover, len(ranges))
	for i, r := range ranges {
		if !g.numeric {
			r.Bits += (geohash.CharBits - r.Bits%geohash.CharBits) % geohash.CharBits
		}
		end := func(key uint64) string {
			cell, _ := geohash.FromInt(key>>(geohash.MaxBits-r.Bits), r.Bits) // it fits by construction
			return g.name(cell)
		}
		c[i] = run{end(r.First), end(r.Last), mapped(r.Cells(), g.name), mapped(r.Blocks(), func(cell geohash.Cell) outline { return outlineOf(cell.Box()) })}
	}
	return c, err
}

type redisScores struct{}

func (redisScores) encode(dst []byte, p geohash.Point) ([]byte, error) {
	score, err := geohash.RedisScore(p.Lat, p.Lon)
	return strconv.AppendUint(dst, uint64(score), 10), err
}

func (redisScores) decode(name string) (geohash.Point, error) {
	score, ok := parseNumber(name)
	if !ok {
		return geohash.Point{}, fmt.Errorf("%.40q is not a score", name)
	}
	return geohash.FromRedisScore(score)
}
