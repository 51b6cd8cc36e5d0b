// Command helpfiles writes the man pages and shell completions of both programs
// into the folder that it is given. It lives in the daemon's module so that the
// library's users do not inherit a Markdown renderer.
package main

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	daemon "github.com/hashloom/hashloom/cmd/hashloomd/internal/cli"
	"github.com/hashloom/hashloom/internal/cli"
	"github.com/hashloom/hashloom/internal/cli/command"
)

func programs() []*cobra.Command { return []*cobra.Command{cli.Command(), daemon.Command()} }

func main() {
	for _, program := range programs() {
		// Only a running program has all its flags and commands.
		program.Args, program.RunE = cobra.ExactArgs(1), writeHelpFiles
		if code := command.Run(program); code != 0 {
			os.Exit(code)
		}
	}
}

func writeHelpFiles(program *cobra.Command, args []string) error {
	return errors.Join(
		writeCompletions(program, filepath.Join(args[0], "completions")),
		writeManPages(program, filepath.Join(args[0], "man", "man1")),
	)
}

func writeCompletions(program *cobra.Command, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	name := program.Name()
	return errors.Join(
		program.GenBashCompletionFileV2(filepath.Join(dir, name+".bash"), true),
		program.GenZshCompletionFile(filepath.Join(dir, "_"+name)),
		program.GenFishCompletionFile(filepath.Join(dir, name+".fish"), true),
		program.GenPowerShellCompletionFileWithDesc(filepath.Join(dir, name+".ps1")),
	)
}
