package keyfile

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/input"
	"github.com/hashloom/hashloom/internal/parallel"
	"github.com/hashloom/hashloom/internal/view"
)

// A Locator is the part of a locate command that reads keys and writes a line for each.
type Locator struct {
	given        []string
	path, output string
	column       Column
}

// An Answer appends to a line the fields for a key, each after a tab. It is used by one goroutine.
type Answer func(line []byte, key string) []byte

// Register adds --keys, --column and -o.
func (l *Locator) Register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&l.path, "keys", "", "read the keys from `FILE`")
	l.column.Register(cmd)
	command.OutputFlag(cmd, &l.output)
}

// Choose settles on the keys given as arguments, the file of --keys, or else standard
// input. Inputs are the other files that the command reads.
func (l *Locator) Choose(args []string, inputs ...string) error {
	switch {
	case len(args) > 0 && l.path != "":
		return command.Usagef("give keys as arguments or with --keys, not both")
	case l.path == "" && (len(args) == 0 || len(args) == 1 && args[0] == input.Stdin):
		l.path = input.Stdin
	default:
		l.given = args
	}
	return command.CheckFiles(append(inputs, l.path), l.output)
}

// Write writes each key with its answer. The headings of the answer's fields are
// written if the keys come from a table.
func (l *Locator) Write(ctx context.Context, headings []string, newAnswer func() Answer) error {
	return command.Write(l.output, func(w *bufio.Writer) error {
		if len(l.given) > 0 {
			return l.answerGiven(w, newAnswer())
		}
		return input.With(l.path, func(file *input.File) error {
			table, err := l.column.Table(file)
			if err != nil {
				return err
			} else if table != nil {
				return l.answerRows(w, table, headings, newAnswer())
			}
			return answerLines(ctx, w, file, newAnswer)
		})
	})
}

// CheckOneLine refuses a key that would spill over its line of output.
func CheckOneLine(key string) error {
	if strings.Contains(key, "\n") {
		return fmt.Errorf("the key %.80q has a line break, which a line of output cannot hold", key)
	}
	return nil
}

func (l *Locator) answerGiven(w *bufio.Writer, answer Answer) error {
	for _, key := range l.given {
		if err := CheckOneLine(key); err != nil {
			return err
		}
		w.Write(append(answer(append(w.AvailableBuffer(), key...), key), '\n'))
	}
	return nil
}

func (l *Locator) answerRows(w *bufio.Writer, table *input.Table, headings []string, answer Answer) error {
	cells := command.CellsFor(l.output)
	w.Write(command.EndRow(cells.Append(cells.Append(nil, "key"), headings...)))
	var fields []byte
	return table.Each(func() error {
		key := Key(table)
		if err := CheckOneLine(key); err != nil {
			return table.At(err)
		} else if key == "" {
			return nil
		}
		row := cells.Append(w.AvailableBuffer(), key)
		fields = answer(fields[:0], key)
		for field := range strings.SplitSeq(view.String(fields[1:]), "\t") {
			row = cells.Append(row, field)
		}
		_, err := w.Write(command.EndRow(row))
		return err
	})
}

// answerLines answers all that was read before it awaits more, so a command can sit in a pipe.
func answerLines(ctx context.Context, w *bufio.Writer, file *input.File, newAnswer func() Answer) error {
	type job struct{ in, out []byte }
	return parallel.Pipeline(ctx, func(j *job) (err error) {
		j.in, err = file.Block(j.in)
		return err
	}, func(j *job) error {
		out, answer := j.out[:0], newAnswer()
		for line := range bytes.Lines(j.in) {
			if key := input.Key(line); len(key) > 0 {
				out = append(answer(append(out, key...), view.String(key)), '\n')
			}
		}
		j.out = out
		return nil
	}, func(j *job) error {
		w.Write(j.out)
		return w.Flush()
	})
}
