package main

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/testenv"
)

// A call of one of our programs, up to a pipe, a redirection or a comment.
var call = regexp.MustCompile(`\bhashloomd? [^|<>#\n]*(?:\b#[^|<>\n]*)?`)

func examples(cmd *cobra.Command) []string {
	calls := call.FindAllString(strings.ReplaceAll(cmd.Example, "\\\n", ""), -1)
	for _, child := range cmd.Commands() {
		calls = append(calls, examples(child)...)
	}
	return calls
}

// disarm leaves each command only its checks of flags and arguments.
func disarm(cmd *cobra.Command) {
	if !cmd.HasSubCommands() {
		cmd.RunE = func(*cobra.Command, []string) error { return nil }
	}
	for _, child := range cmd.Commands() {
		disarm(child)
	}
}

func TestExamplesInTheHelpAreRightUsage(t *testing.T) {
	defer func(args []string) { os.Args = args }(os.Args)
	for i, program := range programs() {
		calls := examples(program)
		testenv.Equal(t, program.Name()+" has examples", len(calls) > 0, true)
		for _, example := range calls {
			fresh := programs()[i]
			disarm(fresh)
			os.Args = strings.Fields(strings.ReplaceAll(example, "'", ""))
			testenv.Equal(t, "exit code of "+example, command.Run(fresh), 0)
		}
	}
}

func TestManPagesKeepTheLayoutOfTheHelp(t *testing.T) {
	dir := t.TempDir()
	kinds := &cobra.Command{
		Use:  "kinds",
		Long: "Read *txt or *csv as <name>:\n\n  a  first\n  b  second",
		RunE: func(*cobra.Command, []string) error { return errors.ErrUnsupported },
	}
	testenv.OK(t, writeManPages(command.Group("tool", "A tool", kinds), dir))
	page := string(testenv.Must(os.ReadFile(filepath.Join(dir, "tool-kinds.1"))))
	for _, want := range []string{"Read *txt or *csv as <name>:", "a  first\n  b  second"} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q:\n%s", want, page)
		}
	}
}
