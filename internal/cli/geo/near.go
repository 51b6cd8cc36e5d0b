package geo

import (
	"bufio"
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/geohash"
	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/input"
)

type nearFlags struct {
	points, at, queries, radius, output string
	count                               int
	columns                             columnFlags
}

func nearCommand() *cobra.Command {
	var f nearFlags
	cmd := &cobra.Command{
		Use:   "near --points FILE (--at LAT,LON | --queries FILE) (--radius DISTANCE | --count N)",
		Short: "Print the rows of a CSV that are near a point",
		Long: `Print the rows of a CSV that are near a point, nearest first, separated by tabs
and followed by their distance in metres. With --queries, do so for each row of
that file, which then starts each line.`,
		Example: `  hashloom geo near --points shops.csv --at 48.85,2.35 --radius 10km
  hashloom geo near --points shops.csv --queries customers.csv --count 1`,
		Args: cobra.NoArgs,
		RunE: f.run,
	}
	cmd.Flags().StringVar(&f.points, "points", "", "the CSV `FILE` to search")
	cmd.Flags().StringVar(&f.at, "at", "", "search round `LAT,LON`")
	cmd.Flags().StringVar(&f.queries, "queries", "", "search round each point of the CSV `FILE`")
	radiusFlag(cmd, &f.radius, "print rows up to this far away")
	cmd.Flags().IntVar(&f.count, "count", 0, "print the nearest `N` rows at most")
	f.columns.register(cmd)
	command.OutputFlag(cmd, &f.output)
	command.Require(cmd, "points")
	cmd.MarkFlagsOneRequired("at", "queries")
	cmd.MarkFlagsMutuallyExclusive("at", "queries")
	cmd.MarkFlagsOneRequired("radius", "count")
	return cmd
}

func (f *nearFlags) run(cmd *cobra.Command, _ []string) (err error) {
	s := search{metres: math.Inf(1), count: f.count, cells: command.CellsFor(f.output)}
	if cmd.Flags().Changed("count") && f.count < 1 {
		return command.Usagef("--count must be at least 1, not %d", f.count)
	}
	if err := command.CheckFiles([]string{f.points, f.queries}, f.output); err != nil {
		return err
	}
	if cmd.Flags().Changed("radius") {
		if s.metres, err = parseDistance(f.radius); err != nil {
			return err
		}
	}
	if f.queries != "" {
		return f.runQueries(&s)
	}
	centre, err := parseLatLon(f.at)
	if err != nil {
		return err
	}
	if err := s.load(f.points, f.columns, s.mayFind(centre)); err != nil {
		return err
	}
	return command.Write(f.output, func(w *bufio.Writer) error {
		w.Write(s.header)
		return s.write(w, nil, centre)
	})
}

func (f *nearFlags) runQueries(s *search) error {
	return input.With(f.queries, func(file *input.File) error {
		queries, err := f.columns.open(file)
		if err != nil {
			return err
		}
		if err := s.load(f.points, f.columns, func(geohash.Point) bool { return true }); err != nil {
			return err
		}
		return command.Write(f.output, func(w *bufio.Writer) error {
			headings := slices.Collect(mapped(slices.Values(queries.Header), func(heading string) string { return "query_" + heading }))
			query := s.appendRow(nil, headings, len(headings))
			w.Write(append(query, s.header...))
			return queries.each(func(centre geohash.Point) error {
				query = s.appendRow(query[:0], queries.Cells(), len(headings))
				return s.write(w, query, centre)
			})
		})
	})
}

// A search is the rows to look through, and what to look for.
type search struct {
	metres float64
	count  int // 0 for all
	cells  command.Cells

	index  *geohash.Index
	header []byte
	rows   []byte // as they are printed
	starts []int  // of each row, and of the end
	hits   []geohash.Hit
}

// mayFind returns a test that most rows fail if a search round centre will not
// find them, so that a single search needs little memory.
func (s *search) mayFind(centre geohash.Point) func(geohash.Point) bool {
	reach, nearest := s.metres, []float64{}
	return func(p geohash.Point) bool {
		metres := geohash.Distance(centre, p)
		if metres > reach {
			return false
		}
		if s.count > 0 {
			if nearest = append(nearest, metres); len(nearest)/2 == s.count {
				slices.Sort(nearest)
				nearest, reach = nearest[:s.count], nearest[s.count-1]
			}
		}
		return true
	}
}

func (s *search) load(path string, columns columnFlags, keep func(geohash.Point) bool) error {
	return input.With(path, func(file *input.File) error {
		table, err := columns.open(file)
		if err != nil {
			return err
		}
		s.header, s.starts = append(s.appendRow(nil, table.Header, len(table.Header)), "metres\n"...), []int{0}
		var points []geohash.Point
		readErr := table.each(func(p geohash.Point) error {
			if keep(p) {
				s.rows = s.appendRow(s.rows, table.Cells(), len(table.Header))
				points, s.starts = append(points, p), append(s.starts, len(s.rows))
			}
			return nil
		})
		s.index, err = geohash.NewIndex(points)
		return cmp.Or(readErr, err)
	})
}

func (s *search) write(w *bufio.Writer, query []byte, centre geohash.Point) error {
	if s.count > 0 {
		s.hits = slices.DeleteFunc(s.index.Nearest(s.hits[:0], centre, s.count), func(h geohash.Hit) bool { return h.Metres > s.metres })
	} else {
		s.hits = s.index.Within(s.hits[:0], centre, s.metres)
		geohash.SortHits(s.hits)
	}
	for _, hit := range s.hits {
		line := append(append(w.AvailableBuffer(), query...), s.rows[s.starts[hit.Index]:s.starts[hit.Index+1]]...)
		if _, err := w.Write(append(strconv.AppendFloat(line, hit.Metres, 'f', 2, 64), '\n')); err != nil {
			return err
		}
	}
	return nil
}

// appendRow appends exactly width cells.
func (s *search) appendRow(dst []byte, cells []string, width int) []byte {
	dst = s.cells.Append(dst, cells[:min(width, len(cells))]...)
	for range width - len(cells) {
		dst = s.cells.Append(dst, "")
	}
	return dst
}
