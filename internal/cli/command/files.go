package command

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/hashloom/hashloom/internal/input"
)

// CheckFiles refuses to read standard input twice, or to write over an input.
func CheckFiles(inputs []string, outputs ...string) error {
	fromStdin := 0
	for _, path := range inputs {
		if path == input.Stdin {
			fromStdin++
		}
	}
	if fromStdin > 1 {
		return Usagef("only one of the inputs can be standard input")
	}
	written := map[string]bool{}
	for _, output := range outputs {
		if output == "" {
			continue
		} else if written[filepath.Clean(output)] {
			return Usagef("two of the outputs are %s", output)
		}
		written[filepath.Clean(output)] = true
		if err := CheckDistinct(output, inputs...); err != nil {
			return err
		}
	}
	return nil
}

// OrStdin returns the paths, or standard input if there are none.
func OrStdin(paths []string) []string {
	if len(paths) == 0 {
		return []string{input.Stdin}
	}
	return paths
}

// CheckDistinct refuses an output that would replace one of the inputs.
func CheckDistinct(output string, inputs ...string) error {
	written, err := os.Stat(output)
	if err != nil || !written.Mode().IsRegular() {
		return nil //nolint:nilerr // there is nothing to lose
	}
	for _, path := range inputs {
		read, err := os.Stat(path)
		if path == input.Stdin {
			read, err = os.Stdin.Stat()
		}
		if err == nil && os.SameFile(read, written) {
			return fmt.Errorf("%s is an input, and writing there would lose it", output)
		}
	}
	return nil
}
