package filter

import (
	"bufio"
	"context"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/filter"
	"github.com/hashloom/hashloom/filter/redisfilter"
	"github.com/hashloom/hashloom/internal/cli/command"
)

type checkFlags struct {
	output string
	invert bool
	keys   keySource
}

func checkCommand() *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check FILTER [FILE...]",
		Short: "Print the lines that a filter holds",
		Long: `Print the lines of the files, or of standard input, that the filter holds.

Every listed key is printed, and so by mistake is a share of the others. With
--invert, print the lines that are certainly not listed.`,
		Example: `  hashloom filter check listed.filter requests.txt
  hashloom filter check --invert 'redis://cache.example:6379/0#listed' requests.txt`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), args[0], args[1:]) },
	}
	cmd.Flags().BoolVarP(&f.invert, "invert", "v", false, "print the lines that the filter does not hold")
	f.keys.column.Register(cmd)
	command.OutputFlag(cmd, &f.output)
	return cmd
}

func (f *checkFlags) run(ctx context.Context, where string, paths []string) error {
	f.keys.paths, f.keys.printed = command.OrStdin(paths), true
	if err := command.CheckFiles(append([]string{where}, f.keys.paths...), f.output); err != nil {
		return err
	}
	if redisfilter.IsURL(where) {
		return withRemote(ctx, where, func(remote *redisfilter.Filter) error {
			return f.print(ctx, func(b *batch) error { return remote.HasHashes(ctx, b.hashes, b.marks) })
		})
	}
	return withLocal(ctx, where, func(local filter.Filter) error {
		return f.print(ctx, func(b *batch) error {
			local.HasHashes(b.hashes, b.marks)
			return nil
		})
	})
}

func (f *checkFlags) print(ctx context.Context, mark func(*batch) error) error {
	return command.Write(f.output, func(w *bufio.Writer) error {
		return f.keys.eachBatch(ctx, func(b *batch) error {
			err := mark(b)
			b.lines(!f.invert)
			return err
		}, func(b *batch) error {
			w.Write(b.out)
			return w.Flush() // the input may be a live stream
		})
	})
}
