package filter

import (
	"bufio"
	"cmp"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/filter"
	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/cli/report"
	"github.com/hashloom/hashloom/internal/cli/sizing"
)

func sizeCommand() *cobra.Command {
	var size sizing.Flags
	var flags command.ReportFlags
	cmd := &cobra.Command{
		Use:   "size --capacity N [--rate P]",
		Short: "Show how large a filter would be",
		Long: `Show the size of each kind of filter for a number of keys and a rate.

The row "classic" is the textbook Bloom filter, with its m bits, k probes and rate
p, for sizing one elsewhere.`,
		Example: `  hashloom filter size --capacity 1e9 --rate 1%`,
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			config, err := size.Config()
			if err != nil {
				return err
			}
			bloom, bloomErr := filter.BloomSize(config)
			fuse, fuseErr := filter.FuseSize(config)
			classic, classicErr := filter.ClassicSize(config)
			if err := cmp.Or(bloomErr, fuseErr, classicErr); err != nil {
				return err
			}
			sized := func(s filter.Size) sized {
				return sized{s, (s.Bits + 7) / 8, float64(s.Bits) / float64(config.Capacity)}
			}
			return flags.Write(&sizeReport{config.Capacity, config.Rate, sized(bloom), sized(fuse), sized(classic)})
		},
	}
	size.Register(cmd, filter.DefaultRate, "plan for `N` distinct keys")
	command.Require(cmd, "capacity")
	flags.Register(cmd)
	return cmd
}

type sized struct {
	filter.Size
	Bytes      uint64  `json:"bytes"`
	BitsPerKey float64 `json:"bits_per_key"`
}

type sizeReport struct {
	Capacity uint64  `json:"capacity"`
	Rate     float64 `json:"rate"`
	Bloom    sized   `json:"bloom"`
	Fuse     sized   `json:"fuse"`
	Classic  sized   `json:"classic"`
}

func (r *sizeReport) WriteText(w *bufio.Writer) {
	fmt.Fprintf(w, "%s at a rate of %s.\n", report.Counted(int64(r.Capacity), "key"), percent(r.Rate))
	table := report.Table{Headings: []string{"kind", "size", "bits", "bits/key", "probes", "real rate"}, Labels: 1}
	add := func(kind string, s sized) {
		table.Add(kind, report.Bytes(int64(s.Bytes)), report.Count(int64(s.Bits)),
			strconv.FormatFloat(s.BitsPerKey, 'f', 2, 64), strconv.Itoa(s.Probes), percent(s.Rate))
	}
	add("bloom", r.Bloom)
	add("fuse", r.Fuse)
	add("classic", r.Classic)
	table.WriteText(w)
}
