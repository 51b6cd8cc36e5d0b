package command

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

const takesNumbers = "takes numbers"

// TakesNumbers lets a command have negative numbers as arguments, which would
// otherwise pass for flags. They reach it with a space in front.
func TakesNumbers(cmd *cobra.Command) { cmd.Annotations = map[string]string{takesNumbers: "true"} }

func keepNumbers(root *cobra.Command, args []string) []string {
	if cmd, _, err := root.Find(args); err != nil || cmd.Annotations[takesNumbers] == "" {
		return args
	}
	args = slices.Clone(args)
	for i, arg := range args {
		if len(arg) > 1 && arg[0] == '-' && strings.ContainsRune(".0123456789", rune(arg[1])) {
			args[i] = " " + arg
		}
	}
	return args
}
