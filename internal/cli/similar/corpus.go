package similar

import (
	"bufio"
	"context"
	"io"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/cli/similar/documents"
	"github.com/hashloom/hashloom/internal/input"
	"github.com/hashloom/hashloom/internal/spool"
	"github.com/hashloom/hashloom/neardup"
)

const (
	memoryPerThread = 32 << 20 // its buffers must fit too
	minMemory       = 64 << 20
	spoolShare      = 32 // the IDs and the records may each take this part of the memory
)

type corpusFlags struct {
	flags
	memory, removed string
}

func (f *corpusFlags) register(cmd *cobra.Command) {
	f.registerMethod(cmd)
	f.registerInput(cmd)
	command.OutputFlag(cmd, &f.output)
	cmd.Flags().StringVar(&f.memory, "memory", "1GiB", "spill to disk to stay within `SIZE`")
	cmd.Flags().StringVar(&f.config.TempDir, "temp-dir", os.TempDir(), "spill into `DIR`")
}

func pairsCommand() *cobra.Command {
	var f corpusFlags
	cmd := &cobra.Command{
		Use:   "pairs [FILE...]",
		Short: "List the pairs of near duplicates",
		Long:  "List each pair of near duplicates: the earlier ID, the later ID and their similarity." + inputHelp,
		Example: `  hashloom similar pairs articles.jsonl
  hashloom similar pairs --threshold 0.9 src/`,
		RunE: f.pairs,
	}
	f.register(cmd)
	return cmd
}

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

func (f *corpusFlags) open(cmd *cobra.Command, paths []string) (*documents.Source, error) {
	memory, err := humanize.ParseBytes(f.memory)
	if f.config.Memory = int64(memory); err != nil || f.config.Memory < minMemory {
		return nil, command.Usagef("--memory takes a size of at least %dMiB, such as 2GB", minMemory>>20)
	}
	if info, err := os.Stat(f.config.TempDir); err != nil || !info.IsDir() {
		return nil, command.Usagef("--temp-dir: %s is not a folder", f.config.TempDir)
	}
	debug.SetMemoryLimit(f.config.Memory / 8 * 7) // the program itself takes some
	debug.SetGCPercent(800)                       // little becomes garbage, and the limit bounds it
	runtime.GOMAXPROCS(int(min(int64(runtime.GOMAXPROCS(0)), f.config.Memory/memoryPerThread)))
	return f.flags.open(cmd, paths, f.output, f.removed)
}

// A namedCorpus is a corpus with the IDs of its documents.
type namedCorpus struct {
	*neardup.Corpus
	ids     *spool.List
	buffers [2][]byte
}

func (f *corpusFlags) withCorpus(ctx context.Context, source *documents.Source, use func(*namedCorpus) error) error {
	corpus, err := neardup.NewCorpus(f.config)
	if err != nil {
		return err
	}
	defer corpus.Close()
	ids := spool.NewList(f.config.TempDir, f.config.Memory/spoolShare)
	defer ids.Close()
	err = documents.Each(ctx, source, func(b *documents.Block, batch **neardup.Batch) {
		if *batch == nil {
			*batch = corpus.NewBatch()
		}
		for i := range b.Texts.Len() {
			(*batch).AddBytes(b.Texts.At(i))
		}
	}, func(b *documents.Block, batch **neardup.Batch) error {
		if err := ids.Append(&b.IDs); err != nil {
			return err
		}
		return corpus.AddBatch(*batch)
	})
	if err != nil {
		return err
	}
	return use(&namedCorpus{Corpus: corpus, ids: ids})
}

func (c *namedCorpus) write(w *bufio.Writer, a, b int, similarity float64) (err error) {
	for i, document := range [2]int{a, b} {
		if c.buffers[i], err = c.ids.Read(c.buffers[i], document); err != nil {
			return err
		}
	}
	return writeMatch(w, c.buffers[0], c.buffers[1], similarity)
}

func (f *corpusFlags) pairs(cmd *cobra.Command, paths []string) error {
	source, err := f.open(cmd, paths)
	if err != nil {
		return err
	}
	return f.withCorpus(cmd.Context(), source, func(c *namedCorpus) error {
		noteBad(cmd, source)
		return command.WritePacked(f.output, func(w *bufio.Writer) error {
			return c.Pairs(cmd.Context(), func(p neardup.Pair) error { return c.write(w, p.Earlier, p.Later, p.Similarity) })
		})
	})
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
		// The report is finished last, so it never stands without the output.
		return f.withReport(func(report *bufio.Writer) (err error) {
			dropped := make([]uint64, c.Len()/64+1)
			stats, err = c.Dedup(cmd.Context(), func(p neardup.Pair) error {
				if dropped[p.Later/64] |= 1 << (p.Later % 64); f.removed == "" {
					return nil
				}
				return c.write(report, p.Later, p.Earlier, p.Similarity)
			})
			if err != nil {
				return err
			}
			if err := report.Flush(); err != nil {
				return err
			}
			return source.WriteKept(func(document int) bool { return dropped[document/64]>>(document%64)&1 != 0 })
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

func (f *corpusFlags) withReport(produce func(*bufio.Writer) error) error {
	if f.removed == "" {
		return produce(bufio.NewWriter(io.Discard))
	}
	return command.WritePacked(f.removed, produce)
}
