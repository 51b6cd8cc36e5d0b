// Package similar is hashloom similar: near-duplicate documents.
package similar

import (
	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/cli/similar/documents"
	"github.com/hashloom/hashloom/minhash"
	"github.com/hashloom/hashloom/neardup"
	"github.com/hashloom/hashloom/shingle"
)

// Command returns the group.
func Command() *cobra.Command {
	return command.Group("similar", "Find and remove near-duplicate documents",
		pairsCommand(), dedupCommand(), indexCommand(), queryCommand(),
		command.Group("stage", "The stages of dedup as stream filters, for a cluster", sketchCommand(), judgeCommand()))
}

const inputHelp = `

Similarity is the share of runs of five words that two texts have in common (Jaccard),
checked exactly. Letter case and punctuation do not count. Each Han or kana character
is a word. A text without words is like no other.

Inputs go by their names: .csv and .tsv are tables, .parquet is Parquet, .txt has one
document a line, a folder one a file, and anything else is JSONL. A record without an
ID is called by its line.`

// flags are those of all the commands; each registers the ones that it uses.
type flags struct {
	config neardup.Config
	input  documents.Options
	output string
}

func (f *flags) registerMeasure(cmd *cobra.Command) {
	f.config.Threshold = minhash.DefaultThreshold
	command.ShareFlag(cmd, &f.config.Threshold, "threshold", "the least `SIMILARITY` of near duplicates, from 0.05 to 1")
	cmd.Flags().IntVar(&f.config.Shingle.Width, "shingle", shingle.DefaultWidth, "compare runs of `N` words")
}

func (f *flags) registerMethod(cmd *cobra.Command) {
	f.registerMeasure(cmd)
	f.config.Method = neardup.MinHash
	command.ChoiceFlag(cmd, &f.config.Method, "method", "find candidates by `METHOD`, of which simhash misses more", neardup.MinHash, neardup.SimHash)
}

func (f *flags) registerLimit(cmd *cobra.Command) {
	cmd.Flags().IntVar(&f.config.BucketLimit, "bucket-limit", neardup.DefaultBucketLimit, "compare with at most `N` kept documents in each bucket")
}

func (f *flags) registerFields(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.input.TextField, "text-field", "text", "the `NAME` of the field or column with the text")
	cmd.Flags().StringVar(&f.input.IDField, "id-field", "id", "the `NAME` of the field or column with the ID")
	cmd.Flags().BoolVar(&f.input.KeepBad, "keep-bad", false, "count broken records and those without text, and compare them with nothing")
}

func (f *flags) registerInput(cmd *cobra.Command) {
	f.registerFields(cmd)
	command.ChoiceFlag(cmd, &f.input.Format, "format", "read the input as `FORMAT`", documents.Formats...)
}

// check refuses what the library would take for a wish for its default.
func (f *flags) check(cmd *cobra.Command) (*neardup.Sketcher, error) {
	for _, name := range []string{"threshold", "shingle", "bucket-limit"} {
		if flag := cmd.Flags().Lookup(name); flag != nil && (flag.Value.String() == "0" || flag.Value.String() == "") {
			return nil, command.Usagef("--%s must be above 0", name)
		}
	}
	f.input.NeedID = cmd.Flags().Changed("id-field")
	sketcher, err := neardup.NewSketcher(f.config)
	if err != nil {
		return nil, command.Usagef("%w", err)
	}
	return sketcher, nil
}

func (f *flags) open(cmd *cobra.Command, paths []string, outputs ...string) (*documents.Source, error) {
	if _, err := f.check(cmd); err != nil {
		return nil, err
	}
	paths = command.OrStdin(paths)
	if err := command.CheckFiles(paths, outputs...); err != nil {
		return nil, err
	}
	return documents.Open(paths, f.input)
}

func noteBad(cmd *cobra.Command, source *documents.Source) {
	if source.Bad > 0 {
		command.Notef(cmd, "bad records, compared with nothing: %d; the first is %v", source.Bad, source.FirstBad)
	}
}
