package geo

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"iter"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/geohash"
	"github.com/hashloom/hashloom/internal/cli/command"
)

// maxListedCells keeps a slip in --precision from filling a disk.
const maxListedCells = 10_000_000

// A cover is runs of cells, in key order.
type cover []run

type run struct {
	first, last string
	cells       iter.Seq[string]
	outlines    iter.Seq[outline]
}

// An outline is a closed ring of longitudes and latitudes, anticlockwise, as
// GeoJSON has it.
type outline [][2]float64

func outlineOf(b geohash.Box) outline {
	return outline{{b.West, b.South}, {b.East, b.South}, {b.East, b.North}, {b.West, b.North}, {b.West, b.South}}
}

func mapped[A, B any](from iter.Seq[A], convert func(A) B) iter.Seq[B] {
	return func(yield func(B) bool) { from(func(a A) bool { return yield(convert(a)) }) }
}

type coverFlags struct {
	grid                    gridFlags
	at, radius, box, output string
	maxRanges               int
	cells, geoJSON          bool
}

func coverCommand() *cobra.Command {
	var f coverFlags
	cmd := &cobra.Command{
		Use:   "cover (--at LAT,LON --radius DISTANCE | --box S,W,N,E)",
		Short: "Print the ranges of cells that cover a circle or a box",
		Long: `Print the cells that cover a circle or a box, as merged ranges for scans of an
ordered store: the first and the last cell of each, both included.

Geohashes of that length or more are in a range if they sort from first to
last + "~". For S2 the ends are cells of level 30, and bound the IDs.`,
		Example: `  hashloom geo cover --at 48.85,2.35 --radius 10km
  hashloom geo cover --box -20,175,-15,-178 --precision 3 --cells
  hashloom geo cover --at 48.85,2.35 --radius 10km --cell s2 --geojson`,
		Args: cobra.NoArgs,
		RunE: f.run,
	}
	f.grid.register(cmd, "geohash", "s2")
	f.grid.registerPrecision(cmd, "the finest that fits --max-ranges")
	cmd.Flags().StringVar(&f.at, "at", "", "the centre of the circle, `LAT,LON`")
	radiusFlag(cmd, &f.radius, "the radius of the circle")
	cmd.Flags().StringVar(&f.box, "box", "", "the box, `S,W,N,E`; it crosses the antimeridian if west is above east")
	cmd.Flags().IntVar(&f.maxRanges, "max-ranges", 0, "fit as closely as `N` ranges can (default 16)")
	cmd.Flags().BoolVar(&f.cells, "cells", false, "print each cell on a line")
	cmd.Flags().BoolVar(&f.geoJSON, "geojson", false, "print GeoJSON, to paste into a map")
	command.OutputFlag(cmd, &f.output)
	cmd.MarkFlagsOneRequired("at", "box")
	cmd.MarkFlagsRequiredTogether("at", "radius")
	cmd.MarkFlagsMutuallyExclusive("at", "box")
	cmd.MarkFlagsMutuallyExclusive("precision", "bits", "max-ranges")
	cmd.MarkFlagsMutuallyExclusive("cells", "geojson")
	return cmd
}

func radiusFlag(cmd *cobra.Command, radius *string, usage string) {
	cmd.Flags().StringVar(radius, "radius", "", usage+": a `DISTANCE` in m, km, ft, yd, mi or nmi")
}

func (f *coverFlags) region() (geohash.Region, error) {
	if f.box != "" {
		return parseBox(f.box)
	}
	centre, centreErr := parseLatLon(f.at)
	metres, radiusErr := parseDistance(f.radius)
	return geohash.Circle{Centre: centre, Metres: metres}, cmp.Or(centreErr, radiusErr)
}

func (f *coverFlags) run(cmd *cobra.Command, _ []string) error {
	g, gridErr := f.grid.grid(cmd)
	region, regionErr := f.region()
	if err := cmp.Or(gridErr, regionErr, checkRange("--max-ranges", cmp.Or(f.maxRanges, 1), 1, geohash.MaxCoverRanges)); err != nil {
		return err
	}
	c, err := g.cover(region, f.maxRanges)
	if err != nil {
		return err
	}
	switch {
	case f.cells:
		return command.Write(f.output, c.writeCells)
	case f.geoJSON:
		return command.Write(f.output, c.writeGeoJSON)
	}
	return command.Write(f.output, c.writeRanges)
}

func (c cover) writeRanges(w *bufio.Writer) error {
	for _, r := range c {
		w.WriteString(r.first + "\t" + r.last + "\n")
	}
	return nil
}

func (c cover) writeCells(w *bufio.Writer) error {
	count := 0
	for _, r := range c {
		for range r.cells {
			if count++; count > maxListedCells {
				return fmt.Errorf("the cover has more than the limit of %d cells; lower the precision", maxListedCells)
			}
		}
	}
	for _, r := range c {
		for name := range r.cells {
			w.WriteString(name + "\n")
		}
	}
	return nil
}

// writeGeoJSON writes a feature for each range.
func (c cover) writeGeoJSON(w *bufio.Writer) error {
	type geometry struct {
		Type        string       `json:"type"`
		Coordinates [][1]outline `json:"coordinates"`
	}
	type feature struct {
		Type       string            `json:"type"`
		Properties map[string]string `json:"properties"`
		Geometry   geometry          `json:"geometry"`
	}
	features := make([]feature, len(c))
	for i, r := range c {
		polygons := slices.Collect(mapped(r.outlines, func(ring outline) [1]outline { return [1]outline{ring} }))
		features[i] = feature{"Feature", map[string]string{"first": r.first, "last": r.last}, geometry{"MultiPolygon", polygons}}
	}
	return json.NewEncoder(w).Encode(struct {
		Type     string    `json:"type"`
		Features []feature `json:"features"`
	}{"FeatureCollection", features})
}
