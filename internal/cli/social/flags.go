package social

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/cli/report"
	"github.com/hashloom/hashloom/internal/cli/social/socialfile"
	"github.com/hashloom/hashloom/socialhash"
)

const formatsHelp = `

A .graph file is read as METIS, a .hgr file as hMETIS, and any other as an edge
list, unless --format says otherwise:

  edges    a graph: two ids a line, and perhaps a weight
  metis    a graph: a line of neighbours for each vertex
  pairs    a log: a query and an object that it read, and perhaps a weight
  queries  a log: the objects of one query on each line
  hmetis   a log: a line of vertices for each hyperedge`

// workloadFlags say how to read a graph or log.
type workloadFlags struct {
	reader    socialfile.Reader
	separator string
	header    bool
}

func (f *workloadFlags) register(cmd *cobra.Command) {
	cmd.Args = cobra.MaximumNArgs(1)
	cmd.Long += formatsHelp
	flags := cmd.Flags()
	command.ChoiceFlag(cmd, &f.reader.Format, "format", "read the input as `FORMAT`", socialfile.Formats...)
	flags.StringVar(&f.reader.Weights, "weights", "", "read objects and their weights from `FILE` (default 1 each)")
	flags.BoolVar(&f.reader.Unweighted, "unweighted", false, "ignore what follows the two ids of an edge or pair")
	flags.StringVar(&f.separator, "separator", "", "fields are separated by `S`: space, tab or one character (default: found out)")
	flags.BoolVar(&f.header, "header", false, "whether the first line is a header (default: found out)")
}

// check finds wrong usage, given the command's other files. It returns the input's path.
func (f *workloadFlags) check(cmd *cobra.Command, args []string, other string, outputs ...string) (string, error) {
	switch separator := strings.NewReplacer("space", " ", "tab", "\t", `\t`, "\t").Replace(f.separator); {
	case len(separator) > 1 || strings.ContainsAny(separator, "\"\r\n"):
		return "", command.Usagef("--separator: give space, tab or one ASCII character")
	case separator != "":
		f.reader.Separator = separator[0]
	}
	f.reader.Header = ifGiven(cmd, "header", &f.header)
	f.reader.Note = func(format string, args ...any) { command.Notef(cmd, format, args...) }
	path := command.OrStdin(args)[0]
	return path, command.CheckFiles([]string{path, f.reader.Weights, other}, outputs...)
}

func ifGiven[T any](cmd *cobra.Command, flag string, value *T) *T {
	if cmd.Flags().Changed(flag) {
		return value
	}
	return nil
}

// scoredFlags name a workload, and an assignment to judge by it.
type scoredFlags struct {
	workloadFlags
	assignment string
}

func (f *scoredFlags) register(cmd *cobra.Command) {
	f.workloadFlags.register(cmd)
	cmd.Flags().StringVar(&f.assignment, "assignment", "", "read objects and their groups from `FILE`, as partition writes it")
	command.Require(cmd, "assignment")
}

func (f *scoredFlags) score(cmd *cobra.Command, args []string, outputs ...string) (*socialhash.Workload, socialhash.Score, error) {
	var none socialhash.Score
	path, err := f.check(cmd, args, f.assignment, outputs...)
	if err != nil {
		return nil, none, err
	}
	a, err := socialfile.ReadAssignment(f.assignment)
	if err != nil {
		return nil, none, err
	}
	w, err := f.reader.Read(cmd.Context(), path)
	if err != nil {
		return nil, none, err
	}
	score := w.Score(a)
	if score.Unknown == w.Objects() {
		return nil, none, fmt.Errorf("%s has none of the input's objects; is --format right?", f.assignment)
	} else if score.Unknown > 0 {
		command.Notef(cmd, "%s lacks %s of the %s, which count in their hashed groups", f.assignment, report.Count(score.Unknown), report.Counted(w.Objects(), "object"))
	}
	return w, score, nil
}
