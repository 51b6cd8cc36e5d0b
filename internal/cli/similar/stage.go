package similar

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/input"
	"github.com/hashloom/hashloom/internal/view"
	"github.com/hashloom/hashloom/neardup"
)

func sketchCommand() *cobra.Command {
	var f flags
	cmd := &cobra.Command{
		Use:   "sketch [FILE...]",
		Short: "Turn records into bucket keys and profiles",
		Long: `Read lines of three fields between tabs: the document's number, where it is from, and
its JSON. Write lines of four: the number, the ID, the keys of its buckets between
commas, and its profile. A text without words has no keys and no profile. A bad record
that is kept has the profile "bad".`,
		Example: `  printf '0\ta.jsonl:1\t{"text": "some words"}\n' | hashloom similar stage sketch`,
	}
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		sketcher, err := f.check(cmd)
		if err != nil {
			return err
		}
		s := sketchStage{flags: &f, sketcher: sketcher, picker: f.input.NewPicker()}
		return filter(paths, 3, s.sketch)
	}
	f.registerMethod(cmd)
	f.registerFields(cmd)
	return cmd
}

func judgeCommand() *cobra.Command {
	var f flags
	cmd := &cobra.Command{
		Use:   "judge [FILE...]",
		Short: "Apply one round of the keep rule to buckets",
		Long: `Read lines of four fields between tabs: a bucket's key, a document's number, "kept" or
"open", and its profile. A bucket's lines are together, in order of number. For each
open document write its number and a verdict: "drop" with the kept document's number and
the similarity, "wait", "capped" or "keep". Of a document's verdicts, the first in this
list holds.`,
		Example: "  sort -k1,1 -k2,2n buckets.tsv | hashloom similar stage judge",
	}
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		sketcher, err := f.check(cmd)
		if err != nil {
			return err
		}
		s := judgeStage{bucket: sketcher.NewBucket()}
		return filter(paths, 4, s.judge)
	}
	f.registerMethod(cmd)
	f.registerLimit(cmd)
	return cmd
}

// filter has stage append what becomes of each line.
func filter(paths []string, fieldCount int, stage func(out []byte, fields [][]byte) ([]byte, error)) error {
	return command.Write("", func(w *bufio.Writer) error {
		var out []byte
		return input.Each(command.OrStdin(paths), func(file *input.File) error {
			return file.EachLine(func(line []byte, number int) (err error) {
				fields := bytes.SplitN(input.Key(line), []byte{'\t'}, fieldCount)
				if len(fields) != fieldCount {
					return file.At(number, fmt.Errorf("the line must have %d fields between tabs", fieldCount))
				}
				if out, err = stage(out[:0], fields); err != nil {
					return file.At(number, err)
				}
				_, err = w.Write(out)
				return err
			})
		})
	})
}

type sketchStage struct {
	*flags
	sketcher *neardup.Sketcher
	picker   *input.JSONPicker
	result   neardup.Sketch
}

func (s *sketchStage) sketch(out []byte, fields [][]byte) ([]byte, error) {
	number, origin, record := fields[0], fields[1], fields[2]
	id, text, err := s.input.Pick(s.picker, record)
	if err != nil && !s.input.KeepBad {
		return nil, fmt.Errorf("%s: %w", origin, err)
	}
	if len(id) == 0 {
		id = origin
	}
	out = append(appendID(append(append(out, number...), '\t'), id), '\t')
	if err != nil {
		return append(out, "\tbad\n"...), nil //nolint:nilerr // --keep-bad lets it through
	}
	s.sketcher.Sketch(&s.result, view.String(text))
	for i, key := range s.result.Keys {
		if i > 0 {
			out = append(out, ',')
		}
		out = strconv.AppendUint(out, key, 16)
	}
	return append(base64.StdEncoding.AppendEncode(append(out, '\t'), s.result.Profile), '\n'), nil
}

var outcomes = [...]string{neardup.Drop: "drop", neardup.Wait: "wait", neardup.KeepCapped: "capped", neardup.Keep: "keep"}

type judgeStage struct {
	bucket   *neardup.Bucket
	key      string
	previous int64
	profile  []byte
}

func (s *judgeStage) judge(out []byte, fields [][]byte) ([]byte, error) {
	key, state := fields[0], string(fields[2])
	number, err := strconv.ParseInt(string(fields[1]), 10, 64)
	switch {
	case err != nil || len(key) == 0 || state != "kept" && state != "open":
		return nil, errors.New(`the line must start with a key, a number, and "kept" or "open"`)
	case string(key) != s.key:
		s.key = string(key)
		s.bucket.Reset()
	case number <= s.previous:
		return nil, errors.New("the bucket's documents are not in order of number")
	}
	s.previous = number
	if s.profile, err = base64.StdEncoding.AppendDecode(s.profile[:0], fields[3]); err != nil {
		return nil, fmt.Errorf("the profile is damaged: %w", err)
	}
	if state == "kept" {
		return out, s.bucket.AddKept(number, s.profile)
	}
	verdict, err := s.bucket.Judge(number, s.profile)
	if out = fmt.Appendf(out, "%d\t%s", number, outcomes[verdict.Outcome]); verdict.Outcome == neardup.Drop {
		out = appendSimilarity(fmt.Appendf(out, "\t%d\t", verdict.Kept), verdict.Similarity)
	}
	return append(out, '\n'), err
}
