package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
)

func writeManPages(program *cobra.Command, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	program.DisableAutoGenTag = true
	describeInMarkdown(program)
	return doc.GenManTree(program, &doc.GenManHeader{Source: "hashloom", Manual: "hashloom manual"}, dir)
}

var escapeMarkdown = strings.NewReplacer(`\`, `\\`, "*", `\*`, "_", `\_`, "<", `\<`, "[", `\[`)

// describeInMarkdown keeps the help's layout, since cobra reads it as Markdown.
func describeInMarkdown(cmd *cobra.Command) {
	var text strings.Builder
	for line := range strings.Lines(cmd.Long) {
		if strings.HasPrefix(line, "  ") || strings.HasPrefix(line, "\t") {
			text.WriteString("    " + line)
		} else {
			text.WriteString(escapeMarkdown.Replace(line))
		}
	}
	for _, child := range cmd.Commands() {
		if child.IsAvailableCommand() {
			fmt.Fprintf(&text, "\n\n**%s**\n: %s", child.Name(), escapeMarkdown.Replace(child.Short))
			describeInMarkdown(child)
		}
	}
	cmd.Long = text.String()
}
