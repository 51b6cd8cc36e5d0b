package chunk

import (
	"bufio"
	"cmp"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/chunk"
	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/cli/report"
	"github.com/hashloom/hashloom/internal/input"
)

type reportFlags struct {
	chunkerFlags
	report command.ReportFlags
	top    uint
}

func reportCommand() *cobra.Command {
	var f reportFlags
	cmd := &cobra.Command{
		Use:   "report [PATH...]",
		Short: "Show how much of some files and folders is duplicate",
		Long: `Show how much of the files is duplicate, and between which files. Each duplicate
chunk is put down to the first file that had it.

Folders are read with all below them, in order of name, leaving out symbolic links
and devices. A path that is reached twice counts once.`,
		Example: `  hashloom chunk report backups/
  hashloom chunk report --average 64KiB --json monday.img tuesday.img`,
		RunE: f.run,
	}
	f.register(cmd)
	f.report.Register(cmd)
	cmd.Flags().UintVar(&f.top, "top", 20, "show the `N` largest overlaps; --json has all")
	return cmd
}

func (f *reportFlags) run(cmd *cobra.Command, roots []string) error {
	chunker, err := f.chunker()
	if err != nil {
		return err
	}
	paths, err := input.FilesBelow(command.OrStdin(roots))
	if err = cmp.Or(err, command.CheckFiles(paths, f.report.Output)); err != nil {
		return err
	}
	survey, err := chunker.Survey(cmd.Context(), func(yield func(io.Reader, error) bool) {
		for i, more := 0, true; more && i < len(paths); i++ {
			err := input.WithRaw(paths[i], func(file *input.File) error {
				more = yield(file, nil)
				return nil
			})
			if err != nil {
				more = yield(nil, err)
			}
		}
	})
	if err != nil {
		return err
	}
	return f.report.Write(newDuplicates(survey, paths, f.top))
}

type duplicates struct {
	Files        int       `json:"files"`
	Bytes        int64     `json:"bytes"`
	UniqueBytes  int64     `json:"unique_bytes"`
	Chunks       int64     `json:"chunks"`
	UniqueChunks int64     `json:"unique_chunks"`
	Overlaps     []overlap `json:"overlaps"`
	top          uint
}

type overlap struct {
	File   string `json:"file"`
	Source string `json:"source"`
	Bytes  int64  `json:"bytes"`
}

func newDuplicates(s *chunk.Survey, paths []string, top uint) *duplicates {
	overlaps := make([]overlap, len(s.Overlaps))
	for i, o := range s.Overlaps {
		overlaps[i] = overlap{paths[o.File], paths[o.Source], o.Bytes}
	}
	return &duplicates{len(paths), s.Bytes, s.UniqueBytes, s.Chunks, s.UniqueChunks, overlaps, top}
}

func (d *duplicates) WriteText(w *bufio.Writer) {
	share := func(bytes int64) string { return report.Percent(float64(bytes) / float64(max(d.Bytes, 1))) }
	repeated := d.Bytes - d.UniqueBytes
	fmt.Fprintf(w, "%s, %s in %s.\n%s is unique and %s (%s) is duplicate.\n",
		report.Counted(d.Files, "file"), report.Bytes(d.Bytes), report.Counted(d.Chunks, "chunk"),
		report.Bytes(d.UniqueBytes), report.Bytes(repeated), share(repeated))

	table := report.Table{Headings: []string{"file", "repeats", "bytes", "of all"}, Labels: 2}
	for _, o := range d.Overlaps[:min(d.top, uint(len(d.Overlaps)))] {
		if o.Source == o.File {
			o.Source = "(itself)"
		}
		table.Add(o.File, o.Source, report.Bytes(o.Bytes), share(o.Bytes))
	}
	table.WriteText(w)
	if hidden := len(d.Overlaps) - len(table.Rows); hidden > 0 {
		fmt.Fprintf(w, "\nNot shown: %s. See --top.\n", report.Counted(hidden, "smaller overlap"))
	}
}
