package similar

import (
	"bufio"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/neardup"
)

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

func (f *corpusFlags) pairs(cmd *cobra.Command, paths []string) error {
	source, err := f.open(cmd, paths)
	if err != nil {
		return err
	}
	return f.withCorpus(cmd.Context(), source, func(c *namedCorpus) error {
		noteBad(cmd, source)
		return command.Write(f.output, func(w *bufio.Writer) error {
			return c.Pairs(cmd.Context(), func(p neardup.Pair) error { return c.write(w, p.Earlier, p.Later, p.Similarity) })
		})
	})
}
