package similar

import (
	"bufio"
	"context"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/cli/similar/documents"
	"github.com/hashloom/hashloom/internal/spool"
	"github.com/hashloom/hashloom/neardup"
)

const (
	memoryPerThread = 32 << 20 // its buffers must fit too
	defaultMemory   = 1 << 30
	minMemory       = 64 << 20
	spoolShare      = 32 // the IDs and the records may each take this part of the memory
)

type corpusFlags struct {
	flags
	removed string
}

func (f *corpusFlags) register(cmd *cobra.Command) {
	f.registerMethod(cmd)
	f.registerInput(cmd)
	command.OutputFlag(cmd, &f.output)
	f.config.Memory = defaultMemory
	command.SizeFlag(cmd, &f.config.Memory, "memory", "spill to disk to stay within `SIZE`")
	cmd.Flags().StringVar(&f.config.TempDir, "temp-dir", os.TempDir(), "spill into `DIR`")
}

func (f *corpusFlags) open(cmd *cobra.Command, paths []string) (*documents.Source, error) {
	if f.config.Memory < minMemory {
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
