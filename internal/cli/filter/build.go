package filter

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/filter"
	"github.com/hashloom/hashloom/filter/redisfilter"
	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/cli/sizing"
)

type buildFlags struct {
	output string
	kind   filter.Kind
	size   sizing.Flags
	keys   keySource
}

func buildCommand() *cobra.Command {
	f := buildFlags{kind: filter.KindBloom}
	cmd := &cobra.Command{
		Use:   "build -o FILTER [FILE...]",
		Short: "Make a filter of a list of keys",
		Long: `Make a filter of the keys in the files, or in standard input.

Without --capacity the filter fits the keys exactly, and their hashes, eight bytes
each, wait beside the output until the list ends. Give a capacity to leave room
for later keys, or to merge filters.

  bloom     takes more keys up to its capacity; can be merged, and put in Redis
  fuse      is smaller, and takes no more keys
  scalable  takes any number of keys, and is larger and slower`,
		Example: `  hashloom filter build -o listed.filter urls.txt.gz
  hashloom filter build -o seen.filter --capacity 1e8 --rate 0.01% /dev/null
  hashloom filter build -o 'redis://cache.example:6379/0#listed' urls.txt`,
		RunE: func(cmd *cobra.Command, paths []string) error { return f.run(cmd.Context(), paths) },
	}
	outputFlag(cmd, &f.output)
	f.keys.column.Register(cmd)
	command.ChoiceFlag(cmd, &f.kind, "kind", "the `KIND` of filter", filter.KindBloom, filter.KindFuse, filter.KindScalable)
	f.size.Register(cmd, filter.DefaultRate, "plan for `N` distinct keys (default: those given, and at least 1000)")
	return cmd
}

func outputFlag(cmd *cobra.Command, where *string) {
	cmd.Flags().StringVarP(where, "output", "o", "", "write to `FILTER`, which appears whole or not at all")
	command.Require(cmd, "output")
}

func (f *buildFlags) run(ctx context.Context, paths []string) error {
	switch {
	case f.output == "":
		return command.Usagef("-o needs a name")
	case f.kind != filter.KindBloom && redisfilter.IsURL(f.output):
		return command.Usagef("only --kind bloom can be put in Redis")
	}
	f.keys.paths = command.OrStdin(paths)
	config, err := f.size.Config()
	if err := cmp.Or(err, command.CheckFiles(f.keys.paths, f.output)); err != nil {
		return err
	}
	sizing.SpareMemory()
	return produce(ctx, f.output, func() (filter.Filter, error) {
		builder, err := filter.NewBuilder(filter.BuilderConfig{Kind: f.kind, Capacity: config.Capacity, Rate: config.Rate, Dir: spillDir(f.output)})
		if err != nil {
			return nil, err
		}
		defer builder.Close()
		if err := f.keys.eachBatch(ctx, noWork, func(b *batch) error { return builder.AddHashes(b.hashes) }); err != nil {
			return nil, advise(err, "raise --capacity, or leave it out")
		}
		return builder.Build(ctx)
	})
}
