package command

import (
	"slices"

	"github.com/hashloom/hashloom/internal/input"
)

// CheckFiles refuses to read standard input twice, or to write over an input.
func CheckFiles(output string, inputs ...string) error {
	if i := slices.Index(inputs, input.Stdin); i >= 0 && slices.Contains(inputs[i+1:], input.Stdin) {
		return Usagef("only one of the inputs can be standard input")
	}
	return CheckDistinct(output, inputs...)
}

// OrStdin returns the paths, or standard input if there are none.
func OrStdin(paths []string) []string {
	if len(paths) == 0 {
		return []string{input.Stdin}
	}
	return paths
}
