// Package sizing holds the flags that size a filter.
package sizing

import (
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/filter"
	"github.com/hashloom/hashloom/internal/cli/command"
)

// Flags are --capacity and --rate.
type Flags struct{ config filter.Config }

// Register adds the flags.
func (f *Flags) Register(cmd *cobra.Command, defaultRate float64, capacityUsage string) {
	f.config.Rate = defaultRate
	command.CountFlag(cmd, &f.config.Capacity, "capacity", capacityUsage)
	command.ShareFlag(cmd, &f.config.Rate, "rate", "mistake at most the share `P` of other keys for known ones, as 0.01 or 1%")
}

// Config returns what the flags ask for. Its capacity is 0 if none was given.
func (f *Flags) Config() (filter.Config, error) {
	if err := filter.CheckRate(f.config.Rate); err != nil {
		return f.config, command.Usagef("%w", err)
	}
	return f.config, nil
}

// SpareMemory keeps garbage from growing to the size of a large filter. That holds
// no pointers, so collecting often costs little.
func SpareMemory() {
	debug.SetGCPercent(5)
}
