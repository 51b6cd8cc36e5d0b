package similar

import (
	"bufio"
	"io"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/input"
	"github.com/hashloom/hashloom/neardup"
)

func dedupCommand() *cobra.Command {
	var f corpusFlags
	cmd := &cobra.Command{
		Use:   "dedup -o OUT [FILE...]",
		Short: "Remove near duplicates",
		Long: `Go through the documents in order, and drop one if it is a near duplicate of one that
is kept. The kept records come out unchanged and in the format of the input.` + inputHelp,
		Example: `  hashloom similar dedup -o clean.jsonl --removed removed.tsv crawl-*.jsonl.gz
  hashloom similar dedup --text-field body -o clean.parquet posts.parquet`,
		RunE: f.dedup,
	}
	f.register(cmd)
	f.registerLimit(cmd)
	cmd.Flags().StringVar(&f.removed, "removed", "", "list in `FILE` each dropped ID, the kept ID that it matches and their similarity")
	return cmd
}

func (f *corpusFlags) dedup(cmd *cobra.Command, paths []string) error {
	if f.output == "" {
		f.output = input.Stdin
	}
	source, err := f.open(cmd, paths)
	if err != nil {
		return err
	}
	if err := source.Keep(f.output, f.config.TempDir, f.config.Memory/spoolShare); err != nil {
		return err
	}
	defer source.Close()
	var stats neardup.Stats
	err = f.withCorpus(cmd.Context(), source, func(c *namedCorpus) error {
		return command.WriteTogether(func(outputs *command.Outputs) error {
			dropped := make([]uint64, c.Len()/64+1)
			err := f.withReport(outputs, func(report *bufio.Writer) (err error) {
				stats, err = c.Dedup(cmd.Context(), func(p neardup.Pair) error {
					if dropped[p.Later/64] |= 1 << (p.Later % 64); f.removed == "" {
						return nil
					}
					return c.write(report, p.Later, p.Earlier, p.Similarity)
				})
				return err
			})
			if err != nil {
				return err
			}
			return source.WriteKept(outputs, func(document int) bool { return dropped[document/64]>>(document%64)&1 != 0 })
		})
	})
	if err != nil {
		return err
	}
	command.Notef(cmd, "kept %d of %d documents, dropped %d", stats.Documents-stats.Dropped, stats.Documents, stats.Dropped)
	if stats.Capped > 0 {
		command.Notef(cmd, "%d kept documents met a full bucket and were not compared with all of it, so near duplicates may remain; a higher --bucket-limit compares more", stats.Capped)
	}
	noteBad(cmd, source)
	return nil
}

func (f *corpusFlags) withReport(outputs *command.Outputs, produce func(*bufio.Writer) error) error {
	if f.removed == "" {
		return produce(bufio.NewWriter(io.Discard))
	}
	return outputs.Write(f.removed, produce)
}
