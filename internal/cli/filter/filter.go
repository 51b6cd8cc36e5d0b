// Package filter is hashloom filter: which keys are on a list too long to keep.
package filter

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/filter"
	"github.com/hashloom/hashloom/internal/cli/command"
)

// Command returns the group of commands.
func Command() *cobra.Command {
	group := command.Group("filter", "Have I seen this key?",
		buildCommand(), checkCommand(), addCommand(), mergeCommand(), infoCommand(), sizeCommand())
	group.Long = `Have I seen this key?

A filter holds a list of keys in about ten bits each. It finds every key of the
list, and by mistake a small share of other keys: its rate.

Keys are read one a line, or from a column of a CSV, whose rows are then printed whole.
A FILTER is a file, or redis://host:port/db#name.`
	return group
}

// advise adds the way out to an error that says a filter is full.
func advise(err error, advice string) error {
	if _, full := errors.AsType[*filter.FullError](err); full {
		return fmt.Errorf("%w; %s", err, advice)
	}
	return err
}
