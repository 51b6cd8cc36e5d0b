// Package search is hashloom search: the lines that hold any of many strings.
package search

import (
	"bufio"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/input"
	"github.com/hashloom/hashloom/internal/parallel"
	"github.com/hashloom/hashloom/rolling"
)

type flags struct {
	patterns, output  string
	count, noFilename bool
}

// Command returns the command.
func Command() *cobra.Command {
	var f flags
	cmd := &cobra.Command{
		Use:   "search --patterns FILE [FILE...]",
		Short: "Print the lines that hold any of many strings",
		Long: `Print the lines that hold any of the patterns, as grep -a -F -f does. With several
files, each line starts with its file's name and a colon.

The file of patterns has one string a line; spaces and letter case count. Its empty
lines are skipped, where grep would have them match every line.`,
		Example: `  hashloom search --patterns leaked-tokens.txt access.log.gz
  hashloom search --patterns words.txt --count *.txt`,
		RunE: f.run,
	}
	cmd.Flags().StringVarP(&f.patterns, "patterns", "f", "", "read the patterns from `FILE`")
	cmd.Flags().BoolVarP(&f.count, "count", "c", false, "print only the number of such lines in each file")
	cmd.Flags().BoolVar(&f.noFilename, "no-filename", false, "leave out the names of the files")
	command.OutputFlag(cmd, &f.output)
	command.Require(cmd, "patterns")
	return cmd
}

func (f *flags) run(cmd *cobra.Command, paths []string) error {
	paths = command.OrStdin(paths)
	if err := command.CheckFiles(append([]string{f.patterns}, paths...), f.output); err != nil {
		return err
	}
	matcher, err := readPatterns(f.patterns)
	if err != nil {
		return err
	}
	return command.Write(f.output, func(w *bufio.Writer) error {
		rest := paths
		return input.Each(paths, func(file *input.File) error {
			s := searcher{matcher: matcher, count: f.count}
			if len(paths) > 1 && !f.noFilename {
				if s.prefix = file.Name + ":"; rest[0] == input.Stdin {
					s.prefix = "(standard input):"
				}
			}
			rest = rest[1:]
			return s.search(cmd.Context(), w, file)
		})
	})
}

func readPatterns(path string) (matcher *rolling.Matcher, err error) {
	err = input.With(path, func(file *input.File) error {
		var patterns []string
		total := 0
		err := file.EachLine(func(line []byte, number int) error {
			pattern := input.Key(line)
			switch total += len(pattern); {
			case total > rolling.MaxPatternBytes:
				return file.At(number, fmt.Errorf("the patterns pass the limit of %d MiB", rolling.MaxPatternBytes>>20))
			case len(pattern) > 0:
				patterns = append(patterns, string(pattern))
			}
			return nil
		})
		if err == nil {
			matcher, err = rolling.NewMatcher(patterns)
		}
		return err
	})
	return matcher, err
}

type searcher struct {
	matcher *rolling.Matcher
	prefix  string
	count   bool
}

// search answers all that it has read before it waits for more.
func (s *searcher) search(ctx context.Context, w *bufio.Writer, file *input.File) error {
	type job struct {
		in, out []byte
		lines   int64
	}
	var lines int64
	err := parallel.Pipeline(ctx, func(j *job) (err error) {
		j.in, err = file.Block(j.in)
		return err
	}, func(j *job) error {
		j.out, j.lines = j.out[:0], 0
		for line := range s.matcher.Lines(j.in) {
			if j.lines++; !s.count {
				if j.out = append(append(j.out, s.prefix...), line...); line[len(line)-1] != '\n' {
					j.out = append(j.out, '\n')
				}
			}
		}
		return nil
	}, func(j *job) error {
		lines += j.lines
		w.Write(j.out)
		return w.Flush()
	})
	if err == nil && s.count {
		fmt.Fprintf(w, "%s%d\n", s.prefix, lines)
	}
	return err
}
