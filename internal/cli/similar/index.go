package similar

import (
	"bufio"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/cli/similar/documents"
	"github.com/hashloom/hashloom/internal/view"
	"github.com/hashloom/hashloom/neardup"
)

type indexFlags struct {
	flags
	add, addNew bool
}

func indexCommand() *cobra.Command {
	var f indexFlags
	cmd := &cobra.Command{
		Use:   "index INDEX [FILE...]",
		Short: "Add documents to an index, making it if need be",
		Long: `Add documents to the index file, all of them or none. A document that is already there
under the same ID is skipped. The threshold and shingle are fixed when the index is made.` + inputHelp,
		Example: `  hashloom similar index seen.idx articles.jsonl`,
		Args:    cobra.MinimumNArgs(1),
		RunE:    f.index,
	}
	f.registerMeasure(cmd)
	f.registerInput(cmd)
	return cmd
}

func queryCommand() *cobra.Command {
	var f indexFlags
	cmd := &cobra.Command{
		Use:   "query INDEX [FILE...]",
		Short: "List each document's near duplicates in an index",
		Long: `List each document's near duplicates in the index, the most similar first: its ID, the
indexed ID and their similarity. The threshold is the index's, or a higher one.

With --add or --add-new, a document is added after its query, so that later ones can match
it. The index is made if need be, and saved when the input ends.` + inputHelp,
		Example: `  hashloom similar query seen.idx today.jsonl
  hashloom similar query --add-new seen.idx today.jsonl`,
		Args: cobra.MinimumNArgs(1),
		RunE: f.query,
	}
	f.registerMeasure(cmd)
	f.registerInput(cmd)
	command.OutputFlag(cmd, &f.output)
	cmd.Flags().BoolVar(&f.add, "add", false, "then add each document")
	cmd.Flags().BoolVar(&f.addNew, "add-new", false, "then add each document that has no match")
	cmd.MarkFlagsMutuallyExclusive("add", "add-new")
	return cmd
}

func (f *indexFlags) open(cmd *cobra.Command, args []string) (*documents.Source, error) {
	f.input.NameFiles = true // a line's number would mean nothing in a later run
	if err := command.CheckDistinct(f.output, args[0]); err != nil {
		return nil, err
	}
	return f.flags.open(cmd, args[1:], f.output, args[0])
}

func (f *indexFlags) update(cmd *cobra.Command, path string, change func(*neardup.Index) error) error {
	return neardup.UpdateIndex(cmd.Context(), path, neardup.IndexConfig{Threshold: f.config.Threshold, Width: f.config.Shingle.Width}, change)
}

// agree refuses flags that the index cannot honour, and takes the index's threshold if none is given.
func (f *indexFlags) agree(cmd *cobra.Command, ix *neardup.Index, mayBeHigher bool) error {
	stored := ix.Config()
	if !cmd.Flags().Changed("threshold") {
		f.config.Threshold = stored.Threshold
	}
	switch {
	case cmd.Flags().Changed("shingle") && f.config.Shingle.Width != stored.Width:
		return fmt.Errorf("the index was made with --shingle %d", stored.Width)
	case f.config.Threshold < stored.Threshold, f.config.Threshold > stored.Threshold && !mayBeHigher:
		return fmt.Errorf("the index was made with --threshold %v; only a query can ask for another, and only for a higher one", stored.Threshold)
	}
	return nil
}

func (f *indexFlags) index(cmd *cobra.Command, args []string) error {
	source, err := f.open(cmd, args)
	if err != nil {
		return err
	}
	var before, after int
	err = f.update(cmd, args[0], func(ix *neardup.Index) error {
		if err := f.agree(cmd, ix, false); err != nil {
			return err
		}
		before = ix.Len()
		defer func() { after = ix.Len() }()
		return eachSketch(cmd, source, ix, func(id []byte, sketch *neardup.Sketch) error {
			_, err := ix.AddSketch(view.String(id), sketch)
			return err
		}, func() error { return nil })
	})
	if err == nil {
		command.Notef(cmd, "added %d documents; the index has %d", after-before, after)
	}
	return err
}

func (f *indexFlags) query(cmd *cobra.Command, args []string) error {
	source, err := f.open(cmd, args)
	if err != nil {
		return err
	}
	// The matches are in place before the index is, so that a failed run can be repeated.
	run := func(ix *neardup.Index) error {
		if err := f.agree(cmd, ix, true); err != nil {
			return err
		}
		return command.Write(f.output, func(w *bufio.Writer) error { return f.answer(cmd, source, ix, w) })
	}
	if f.add || f.addNew {
		return f.update(cmd, args[0], run)
	}
	ix, err := neardup.OpenIndex(args[0])
	if err != nil {
		return err
	}
	defer ix.Close() //nolint:errcheck // it is only read
	return run(ix)
}

func (f *indexFlags) answer(cmd *cobra.Command, source *documents.Source, ix *neardup.Index, w *bufio.Writer) error {
	var matches []neardup.Match
	return eachSketch(cmd, source, ix, func(id []byte, sketch *neardup.Sketch) (err error) {
		if matches, err = ix.QuerySketch(matches[:0], sketch); err != nil {
			return err
		}
		isNew := true
		for _, match := range matches {
			if match.Similarity >= f.config.Threshold && err == nil {
				isNew, err = false, writeMatch(w, id, view.Bytes(match.ID), match.Similarity)
			}
		}
		if err == nil && (f.add || f.addNew && isNew) {
			_, err = ix.AddSketch(view.String(id), sketch)
		}
		return err
	}, w.Flush)
}

// eachSketch calls visit with the documents in order, and pause before it may wait for more.
func eachSketch(cmd *cobra.Command, source *documents.Source, ix *neardup.Index, visit func(id []byte, sketch *neardup.Sketch) error, pause func() error) error {
	type worker struct {
		sketcher *neardup.Sketcher
		sketches []neardup.Sketch
	}
	err := documents.Each(cmd.Context(), source, func(b *documents.Block, w *worker) {
		if w.sketcher == nil {
			w.sketcher = ix.NewSketcher()
		}
		for i := range b.Texts.Len() {
			if i == len(w.sketches) {
				w.sketches = append(w.sketches, neardup.Sketch{})
			}
			w.sketcher.Sketch(&w.sketches[i], view.String(b.Texts.At(i)))
		}
	}, func(b *documents.Block, w *worker) error {
		for i := range b.IDs.Len() {
			if err := visit(b.IDs.At(i), &w.sketches[i]); err != nil {
				return err
			}
		}
		return pause()
	})
	noteBad(cmd, source)
	return err
}
