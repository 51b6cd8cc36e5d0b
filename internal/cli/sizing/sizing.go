// Package sizing holds the flags that size a filter.
package sizing

import (
	"errors"
	"math"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/filter"
)

// Flags are --capacity and --rate.
type Flags struct{ config filter.Config }

// Register adds the flags.
func (f *Flags) Register(cmd *cobra.Command, defaultRate float64, capacityUsage string) {
	f.config.Rate = defaultRate
	cmd.Flags().Var((*capacity)(&f.config.Capacity), "capacity", capacityUsage)
	cmd.Flags().Var((*rate)(&f.config.Rate), "rate", "mistake at most the share `P` of other keys for known ones, as 0.01 or 1%")
}

// Config returns what the flags ask for. Its capacity is 0 if none was given.
func (f *Flags) Config() (filter.Config, error) { return f.config, filter.CheckRate(f.config.Rate) }

// SpareMemory keeps garbage from growing to the size of a large filter. That holds
// no pointers, so collecting often costs little.
func SpareMemory() {
	debug.SetGCPercent(5)
}

type capacity uint64

func (c *capacity) Set(text string) error {
	n, err := strconv.ParseFloat(text, 64)
	if err != nil || n < 1 || n != math.Trunc(n) {
		return errors.New("it must be a whole number from 1 up, such as 5000000 or 5e6")
	}
	*c = capacity(math.MaxUint64)
	if n < math.MaxUint64 {
		*c = capacity(n)
	}
	return nil
}

func (c *capacity) String() string { return strconv.FormatUint(uint64(*c), 10) }
func (*capacity) Type() string     { return "count" }

type rate float64

func (r *rate) Set(text string) error {
	// An exponent rounds once, so 0.07% is the very number that 0.0007 is.
	if percent, found := strings.CutSuffix(text, "%"); found {
		text = percent + "e-2"
	}
	share, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return errors.New("it must be a share, such as 0.01 or 1%")
	}
	*r = rate(share)
	return nil
}

func (r *rate) String() string { return strconv.FormatFloat(float64(*r), 'f', -1, 64) }
func (*rate) Type() string     { return "share" }
