// Package chunk is hashloom chunk: which bytes files share.
package chunk

import (
	"bufio"
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/chunk"
	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/input"
)

// Command returns the group of commands.
func Command() *cobra.Command {
	group := command.Group("chunk", "Which bytes do files share?", listCommand(), reportCommand(), commonCommand())
	group.Long = `Which bytes do files share?

Files are cut where their content says, so that an edit changes only the chunks
around it. They are taken as raw bytes, compressed or not.`
	return group
}

type chunkerFlags struct{ config chunk.Config }

func (f *chunkerFlags) register(cmd *cobra.Command) {
	command.SizeFlag(cmd, &f.config.Average, "average", "aim at chunks of this `SIZE`, a power of two (default 8KiB)")
	command.SizeFlag(cmd, &f.config.Min, "min", "least `SIZE` of a chunk (default a quarter of the average)")
	command.SizeFlag(cmd, &f.config.Max, "max", "greatest `SIZE` of a chunk (default four times the average)")
	f.config.Algorithm = chunk.FastCDC
	command.ChoiceFlag(cmd, &f.config.Algorithm, "algorithm", "choose cuts by `NAME`", chunk.FastCDC, chunk.Buzhash)
}

func (f *chunkerFlags) chunker() (*chunk.Chunker, error) {
	chunker, err := chunk.New(f.config)
	if err != nil {
		return nil, command.Usagef("%w", err)
	}
	return chunker, nil
}

// listing completes a command that writes lines about the files in its arguments.
func listing(cmd *cobra.Command, list func(*bufio.Writer, *chunk.Chunker, []string) error) *cobra.Command {
	var f chunkerFlags
	var output string
	f.register(cmd)
	command.OutputFlag(cmd, &output)
	cmd.RunE = func(_ *cobra.Command, paths []string) error {
		paths = command.OrStdin(paths)
		chunker, err := f.chunker()
		if err = cmp.Or(err, command.CheckFiles(paths, output)); err != nil {
			return err
		}
		return command.Write(output, func(w *bufio.Writer) error { return list(w, chunker, paths) })
	}
	return cmd
}

func listCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list [FILE]",
		Short:   "Print the chunks of a file",
		Long:    "Print each chunk's offset, length and SHA-256, separated by tabs.",
		Example: "  hashloom chunk list --average 64KiB disk.img",
		Args:    cobra.MaximumNArgs(1),
	}
	return listing(cmd, func(w *bufio.Writer, chunker *chunk.Chunker, paths []string) error {
		return input.WithRaw(paths[0], func(file *input.File) error {
			return chunker.List(cmd.Context(), file, func(entry chunk.Entry) error {
				_, err := fmt.Fprintf(w, "%d\t%d\t%x\n", entry.Offset, entry.Length, entry.Digest[:])
				return err
			})
		})
	})
}

func commonCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "common A B",
		Short: "Print the ranges that two files share",
		Long: `Print each range of B that A has too: its offset in A, its offset in B and its
length, separated by tabs.

A range is made of whole chunks. A smaller --average finds shorter ranges, and
their ends more exactly.`,
		Example: "  hashloom chunk common --average 1KiB monday.tar tuesday.tar",
		Args:    cobra.ExactArgs(2),
	}
	return listing(cmd, func(w *bufio.Writer, chunker *chunk.Chunker, paths []string) error {
		return input.WithRaw(paths[0], func(a *input.File) error {
			return input.WithRaw(paths[1], func(b *input.File) error {
				ranges, err := chunker.Common(cmd.Context(), a, b)
				for _, r := range ranges {
					fmt.Fprintf(w, "%d\t%d\t%d\n", r.A, r.B, r.Length)
				}
				return err
			})
		})
	})
}
