package command

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
)

// Require marks flags that the command cannot do without.
func Require(cmd *cobra.Command, flags ...string) {
	for _, flag := range flags {
		cobra.CheckErr(cmd.MarkFlagRequired(flag))
	}
}

// A parsed is a flag whose text is checked as it is given, so a bad one is wrong usage.
type parsed[T comparable] struct {
	value  *T
	parse  func(string) (T, error)
	format func(T) string
}

func (p parsed[T]) Type() string { return "value" }

func (p parsed[T]) String() string {
	if *p.value == *new(T) {
		return "" // the help then shows no default
	}
	return p.format(*p.value)
}

func (p parsed[T]) Set(text string) (err error) {
	*p.value, err = p.parse(strings.ToLower(strings.TrimSpace(text)))
	return err
}

// ChoiceFlag adds a flag for one of some words, in any letter case. Its default is what
// choice holds, as with the flags below.
func ChoiceFlag[T ~string](cmd *cobra.Command, choice *T, name, usage string, choices ...T) {
	var words []string
	for _, c := range choices {
		words = append(words, string(c))
	}
	list := strings.Join(words, ", ")
	cmd.Flags().Var(parsed[T]{choice, func(text string) (T, error) {
		if !slices.Contains(words, text) {
			return "", fmt.Errorf("choose from %s", list)
		}
		return T(text), nil
	}, func(c T) string { return string(c) }}, name, usage+": "+list)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)))
}

// SizeFlag adds a flag for a positive number of bytes. As for GNU's tools, K and KiB
// are 1024, and KB is 1000.
func SizeFlag[T int | int64](cmd *cobra.Command, bytes *T, name, usage string) {
	cmd.Flags().Var(parsed[T]{bytes, func(text string) (T, error) {
		if strings.TrimRight(text, "kmgt") != text {
			text += "ib"
		}
		n, err := humanize.ParseBytes(text)
		if err != nil || T(n) <= 0 || uint64(T(n)) != n || strings.Contains(text, ",") {
			return 0, errors.New("give a size above 0, such as 4096, 8KiB or 1.5GB")
		}
		return T(n), nil
	}, func(n T) string { return humanize.IBytes(uint64(n)) }}, name, usage)
}

// ShareFlag adds a flag for a fraction, such as 0.01 or 1%.
func ShareFlag(cmd *cobra.Command, share *float64, name, usage string) {
	cmd.Flags().Var(parsed[float64]{share, func(text string) (float64, error) {
		// An exponent rounds once, so 0.07% is the very number that 0.0007 is.
		if percent, found := strings.CutSuffix(text, "%"); found {
			text = percent + "e-2"
		}
		x, err := strconv.ParseFloat(text, 64)
		if err != nil || !(x >= 0) || math.IsInf(x, 0) {
			return 0, errors.New("give a share from 0, such as 0.01 or 1%")
		}
		return x, nil
	}, func(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }}, name, usage)
}

// CountFlag adds a flag for a whole number from 1, such as 5000000 or 5e6.
func CountFlag(cmd *cobra.Command, count *uint64, name, usage string) {
	cmd.Flags().Var(parsed[uint64]{count, func(text string) (uint64, error) {
		n, err := strconv.ParseFloat(text, 64)
		if err != nil || n < 1 || n != math.Trunc(n) || n >= math.MaxUint64 {
			return 0, errors.New("give a whole number from 1, such as 5000000 or 5e6")
		}
		return uint64(n), nil
	}, func(n uint64) string { return strconv.FormatUint(n, 10) }}, name, usage)
}
