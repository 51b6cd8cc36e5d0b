// Package delta is hashloom delta: bring a file up to date by sending only what changed.
package delta

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/delta"
	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/input"
)

// Command returns the group of commands.
func Command() *cobra.Command {
	group := command.Group("delta", "Bring a file up to date by sending only what changed",
		signatureCommand(), createCommand(), applyCommand())
	group.Long = `Bring a file up to date by sending only what changed.

  hashloom delta signature OLD -o SIG       where the old file is
  hashloom delta create SIG NEW -o DELTA    where the new file is
  hashloom delta apply OLD DELTA -o NEW     where the old file is

Any step can be rdiff's. Files are taken as raw bytes, compressed or not.`
	return group
}

// writing completes a command that makes one file from those in its arguments. If
// the last of them is left out, it is standard input.
func writing(cmd *cobra.Command, inputs int, run func(output string, paths []string) error) *cobra.Command {
	var output string
	command.OutputFlag(cmd, &output)
	cmd.Args = cobra.RangeArgs(inputs-1, inputs)
	cmd.RunE = func(_ *cobra.Command, paths []string) error {
		paths = append(paths, input.Stdin)[:inputs]
		if err := command.CheckFiles(paths, output); err != nil {
			return err
		}
		return run(output, paths)
	}
	return cmd
}

func signatureCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "signature OLD -o SIG",
		Short: "Describe the blocks of the old file",
		Long: `Write the sums of the old file's blocks, for delta create or rdiff delta.

The default sizes suit the size of the file. They keep the chance of mistaking any
block below 2^-48, and delta apply would notice if one were.`,
		Example: `  hashloom delta signature disk.img -o disk.sig
  hashloom delta signature --block-size 4KiB --sum-size 16 disk.img -o disk.sig`,
	}
	config := delta.Config{Kind: delta.RabinKarpBLAKE2}
	command.SizeFlag(cmd, &config.BlockSize, "block-size", "`SIZE` of a block; smaller ones make a larger signature and a smaller delta")
	command.SizeFlag(cmd, &config.SumSize, "sum-size", "`BYTES` to keep of each strong sum: up to 32, or 16 for MD4")
	command.ChoiceFlag(cmd, &config.Kind, "kind", "the `KIND` of weak and strong sums", delta.RabinKarpBLAKE2, delta.RabinKarpMD4, delta.RollsumBLAKE2, delta.RollsumMD4)
	return writing(cmd, 1, func(output string, paths []string) error {
		if err := config.Validate(); err != nil {
			return command.Usagef("%w", err)
		}
		return input.WithRaw(paths[0], func(old *input.File) error {
			config.FileSize = old.Size()
			return command.WriteRaw(output, func(w *bufio.Writer) error { return delta.Sign(cmd.Context(), w, old, config) })
		})
	})
}

func createCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "create SIG NEW -o DELTA",
		Short: "Write what turns the old file into the new",
		Long: `Write the delta that turns the file with this signature into the new file, for
delta apply or rdiff patch. It ends in a digest of the new file.`,
		Example: "  hashloom delta create disk.sig new.img -o disk.delta",
	}
	return writing(cmd, 2, func(output string, paths []string) error {
		var signature *delta.Signature
		err := input.WithRaw(paths[0], func(file *input.File) (err error) {
			signature, err = delta.ReadSignature(file)
			return explain(cmd, err, file.Name)
		})
		if err != nil {
			return err
		}
		return input.WithRaw(paths[1], func(updated *input.File) error {
			return command.WriteRaw(output, func(w *bufio.Writer) error { return delta.Create(cmd.Context(), w, signature, updated) })
		})
	})
}

func applyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "apply OLD DELTA -o NEW",
		Short: "Make the new file from the old file and a delta",
		Long: `Make the new file, and check it against the digest in the delta. If it differs,
fail and leave the file that -o names as it was. Standard output cannot be taken
back, so there check the exit code.

rdiff's deltas have no digest. They are applied with a warning.`,
		Example: "  hashloom delta apply disk.img disk.delta -o new.img",
	}
	return writing(cmd, 2, func(output string, paths []string) error {
		old, err := openOld(paths[0])
		if err != nil {
			return err
		}
		defer old.Close() //nolint:errcheck // it was only read
		return input.WithRaw(paths[1], func(file *input.File) error {
			var verified bool
			err := command.WriteRaw(output, func(w *bufio.Writer) (err error) {
				verified, err = delta.Apply(cmd.Context(), w, old, file)
				return err
			})
			if err == nil && !verified {
				command.Notef(cmd, "could not verify the result: %s has no digest, so a wrong old file would go unnoticed", file.Name)
			}
			return explain(cmd, err, file.Name)
		})
	})
}

// openOld opens a file that is read in any order.
func openOld(path string) (old *os.File, err error) {
	if old = os.Stdin; path != input.Stdin {
		if old, err = os.Open(path); err != nil {
			return nil, err
		}
	}
	if _, err := old.ReadAt(make([]byte, 1), 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, cmp.Or(old.Close(), fmt.Errorf("the old file must be one that can be read in any order: %w", err))
	}
	return old, nil
}

// explain adds the name of the signature or delta to an error about its content.
func explain(cmd *cobra.Command, err error, name string) error {
	switch {
	case errors.Is(err, delta.ErrNotSignature) || errors.Is(err, delta.ErrNotDelta):
		return fmt.Errorf("%s: %w; the order is: delta %s", name, err, cmd.Use)
	case errors.Is(err, delta.ErrDamaged) || errors.Is(err, delta.ErrMismatch):
		return fmt.Errorf("%s: %w", name, err)
	}
	return err
}
