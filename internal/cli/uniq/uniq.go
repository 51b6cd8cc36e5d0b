// Package uniq is hashloom uniq: each distinct line once, in the order of the input.
package uniq

import (
	"bufio"
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/filter"
	"github.com/hashloom/hashloom/hashtable"
	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/cli/sizing"
	"github.com/hashloom/hashloom/internal/input"
	"github.com/hashloom/hashloom/internal/parallel"
	"github.com/hashloom/hashloom/internal/view"
)

const (
	defaultCapacity = 1_000_000
	defaultRate     = 0.0001
)

type flags struct {
	output      string
	approximate bool
	size        sizing.Flags
}

// Command returns the command.
func Command() *cobra.Command {
	var f flags
	cmd := &cobra.Command{
		Use:   "uniq [FILE...]",
		Short: "Print each distinct line once, without sorting",
		Long: `Print the first occurrence of each line, in order, as awk '!s[$0]++' does.

It keeps every distinct line in memory. With --approximate it keeps about four bytes
a line, and drops by mistake a share of the distinct lines no greater than --rate.`,
		Example: `  hashloom uniq urls.txt
  hashloom uniq --approximate --capacity 1e9 --rate 0.01% urls.txt.zst`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if !f.approximate && (cmd.Flags().Changed("capacity") || cmd.Flags().Changed("rate")) {
				return command.Usagef("--capacity and --rate need --approximate")
			}
			return f.run(cmd.Context(), paths)
		},
	}
	cmd.Flags().BoolVar(&f.approximate, "approximate", false, "use little memory, and lose a few lines")
	f.size.Register(cmd, defaultRate, "start with room for `N` distinct lines, and grow past it (default 1e6)")
	command.OutputFlag(cmd, &f.output)
	return cmd
}

// A memory remembers lines, and sets fresh to whether each was new.
type memory func(lines []string, fresh []bool) error

func (f *flags) memory() (memory, error) {
	if !f.approximate {
		seen := hashtable.NewSeen()
		return func(lines []string, fresh []bool) error {
			seen.AddBatch(lines, fresh)
			return nil
		}, nil
	}
	config, err := f.size.Config()
	if err != nil {
		return nil, err
	}
	config.Capacity = cmp.Or(config.Capacity, defaultCapacity)
	scalable, err := filter.NewScalable(config)
	return scalable.AddBatchNew, err
}

// A batch is the working memory of one goroutine.
type batch struct {
	block []byte
	lines []string // without their LF
	fresh []bool
}

func (f *flags) run(ctx context.Context, paths []string) error {
	remember, err := f.memory()
	if err != nil {
		return err
	}
	return command.Write(f.output, func(w *bufio.Writer) error {
		return input.Each(command.OrStdin(paths), func(file *input.File) error {
			return parallel.Pipeline(ctx, func(b *batch) (err error) {
				b.block, err = file.Block(b.block)
				return err
			}, (*batch).split, func(b *batch) error {
				if err := remember(b.lines, b.fresh); err != nil {
					return err
				}
				w.Write(b.compact())
				return w.Flush() // the input may be a live stream
			})
		})
	})
}

func (b *batch) split() error {
	if b.block[len(b.block)-1] != '\n' {
		b.block = append(b.block, '\n')
	}
	b.lines = b.lines[:0]
	for rest := view.String(b.block); rest != ""; {
		end := strings.IndexByte(rest, '\n')
		b.lines, rest = append(b.lines, rest[:end]), rest[end+1:]
	}
	b.fresh = slices.Grow(b.fresh[:0], len(b.lines))[:len(b.lines)]
	return nil
}

// compact moves the new lines to the start of the block, a run at a time.
func (b *batch) compact() []byte {
	kept, start, end := 0, 0, 0
	for i, line := range b.lines {
		next := end + len(line) + 1
		if !b.fresh[i] {
			kept += copy(b.block[kept:], b.block[start:end])
			start = next
		}
		end = next
	}
	return b.block[:kept+copy(b.block[kept:], b.block[start:end])]
}
