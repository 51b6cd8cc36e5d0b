package geo

import (
	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/geohash"
	"github.com/hashloom/hashloom/internal/cli/command"
)

// A codec names places.
type codec interface {
	encode(dst []byte, p geohash.Point) ([]byte, error)
	decode(name string) (geohash.Point, error)
}

// A grid is a codec whose names stand for cells.
type grid interface {
	codec
	box(name string) (geohash.Box, error)
	neighbors(name string) ([]neighbor, error)
	cover(region geohash.Region, limit int) (cover, error)
}

type neighbor struct {
	name, direction string
}

// gridFlags choose a codec.
type gridFlags struct {
	kind            string
	precision, bits int
}

func (f *gridFlags) register(cmd *cobra.Command, kinds ...string) {
	f.kind = "geohash"
	command.ChoiceFlag(cmd, &f.kind, "cell", "the `KIND` of cell", kinds...)
	cmd.Flags().IntVar(&f.bits, "bits", 0, "geohashes are whole numbers of `N` bits, up to 64, and not text")
}

func (f *gridFlags) registerPrecision(cmd *cobra.Command, fallback string) {
	cmd.Flags().IntVar(&f.precision, "precision", 0, "`N` characters of a geohash, up to 12, or the level of an S2 cell, up to 30 (default "+fallback+")")
	cmd.MarkFlagsMutuallyExclusive("precision", "bits")
}

func (f *gridFlags) codec(cmd *cobra.Command) (codec, error) {
	hasPrecision, hasBits := cmd.Flags().Changed("precision"), cmd.Flags().Changed("bits")
	switch {
	case f.kind == "geohash" && hasBits:
		return geohashes{bits: f.bits, numeric: true}, checkRange("--bits", f.bits, 1, geohash.MaxBits)
	case f.kind == "geohash" && hasPrecision:
		return geohashes{bits: f.precision * geohash.CharBits}, checkRange("--precision", f.precision, 1, geohash.MaxChars)
	case f.kind == "geohash":
		return geohashes{}, nil
	case hasBits || hasPrecision && f.kind == "redis":
		return nil, command.Usagef("--cell %s takes no such precision", f.kind)
	case f.kind == "redis":
		return redisScores{}, nil
	}
	return s2Cells{level: f.precision, fixed: hasPrecision}, checkRange("--precision", f.precision, 0, maxS2Level)
}

func (f *gridFlags) grid(cmd *cobra.Command) (grid, error) {
	c, err := f.codec(cmd)
	g, hasCells := c.(grid)
	if err == nil && !hasCells {
		return nil, command.Usagef("--cell %s names points, not cells", f.kind)
	}
	return g, err
}

func checkRange(flag string, value, low, high int) error {
	if value < low || value > high {
		return command.Usagef("%s must be from %d to %d, not %d", flag, low, high, value)
	}
	return nil
}
