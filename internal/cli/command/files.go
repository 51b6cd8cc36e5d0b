package command

import "github.com/hashloom/hashloom/internal/input"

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
		if output != "" && written[output] {
			return Usagef("two of the outputs are %s", output)
		}
		written[output] = true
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
