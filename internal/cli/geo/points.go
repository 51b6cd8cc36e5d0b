package geo

import (
	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/geohash"
	"github.com/hashloom/hashloom/internal/input"
)

// columnFlags name the columns of a table of points, where the usual names do not.
type columnFlags struct {
	lat, lon string
}

func (f *columnFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.lat, "lat-column", "", "latitudes are in column `NAME` (default lat or latitude)")
	cmd.Flags().StringVar(&f.lon, "lon-column", "", "longitudes are in column `NAME` (default lon, lng, long or longitude)")
}

// A pointTable is a table whose rows have a place.
type pointTable struct{ *input.Table }

func (f *columnFlags) open(file *input.File) (pointTable, error) {
	lat, lon := input.Named("lat", "latitude"), input.Named("lon", "lng", "longitude", "long")
	if f.lat != "" {
		lat = input.Named(f.lat)
	}
	if f.lon != "" {
		lon = input.Named(f.lon)
	}
	table, err := file.Table(lat, lon)
	return pointTable{table}, err
}

func (t pointTable) each(visit func(geohash.Point) error) error {
	return t.Each(func() error {
		p, err := parsePoint(t.Cell(0), t.Cell(1))
		if err != nil {
			return t.At(err)
		}
		return visit(p)
	})
}
