package command

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"iter"
	"strings"

	"github.com/hashloom/hashloom/internal/input"
	"github.com/hashloom/hashloom/internal/parallel"
	"github.com/hashloom/hashloom/internal/view"
)

// KeySource chooses between the keys given as arguments and the file of --keys.
// It returns one of the two, and standard input if the user gave neither.
func KeySource(args []string, flag string) (keys []string, path string, err error) {
	switch {
	case len(args) > 0 && flag != "":
		return nil, "", Usagef("give keys as arguments or with --keys, not both")
	case flag == "" && (len(args) == 0 || len(args) == 1 && args[0] == input.Stdin):
		return nil, input.Stdin, nil
	}
	return args, flag, nil
}

// CheckOneLine refuses a key that would spill over its line of output.
func CheckOneLine(key string) error {
	if strings.Contains(key, "\n") {
		return fmt.Errorf("the key %.80q has a line break, which a line of output cannot hold", key)
	}
	return nil
}

// AnswerKeys writes, in order, what answer appends for each block of a key file.
// Blocks are answered in parallel, and each lasts only for the call. All that
// was read is answered before more is awaited, so a command can sit in a pipe.
func AnswerKeys(ctx context.Context, w *bufio.Writer, file *input.File, answer func(out, block []byte) []byte) error {
	type job struct{ in, out []byte }
	return parallel.Pipeline(ctx,
		func(b *job) (err error) {
			b.in, err = file.AsList().Block(b.in)
			return err
		},
		func(b *job) error {
			b.out = answer(b.out[:0], b.in)
			return nil
		},
		func(b *job) error {
			w.Write(b.out)
			return w.Flush()
		})
}

// Keys yields the keys of a block, in the block's own memory.
func Keys(block []byte) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range bytes.Lines(block) {
			if key := input.Key(line); len(key) > 0 && !yield(view.String(key)) {
				return
			}
		}
	}
}
