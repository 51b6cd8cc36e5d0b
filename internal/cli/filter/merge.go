package filter

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/filter"
	"github.com/hashloom/hashloom/filter/redisfilter"
	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/cli/sizing"
)

func mergeCommand() *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:   "merge -o FILTER FILTER...",
		Short: "Join filters, or copy one to or from Redis",
		Long: `Make a filter that holds the keys of all the given ones.

They must be Bloom filters built with the same --capacity and --rate, and their
keys together must fit that capacity. The output may be one of them, and then loses
no key that is added meanwhile. Merging one filter copies it.`,
		Example: `  hashloom filter merge -o week.filter monday.filter tuesday.filter
  hashloom filter merge -o 'redis://cache.example:6379/0#listed' listed.filter
  hashloom filter merge -o listed.filter 'redis://cache.example:6379/0#listed'`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, sources []string) error {
			if output == "" {
				return command.Usagef("-o needs a name")
			}
			sizing.SpareMemory()
			return advise(merge(cmd.Context(), output, sources), "build the parts again with a --capacity for all their keys")
		},
	}
	outputFlag(cmd, &output)
	return cmd
}

func merge(ctx context.Context, output string, sources []string) error {
	others := slices.DeleteFunc(slices.Clone(sources), func(source string) bool {
		return source == output || command.CheckDistinct(output, source) != nil
	})
	switch {
	case len(others) == len(sources):
		return withLocal(ctx, sources[0], func(first filter.Filter) error {
			return produce(ctx, output, func() (filter.Filter, error) { return first, mergeInto(ctx, first, sources[0], sources[1:]) })
		})
	case redisfilter.IsURL(output):
		return withRemote(ctx, output, func(remote *redisfilter.Filter) error {
			all, err := remote.Download(ctx)
			if err != nil {
				return err
			}
			if err := mergeInto(ctx, all, output, others); err != nil {
				return err
			}
			return remote.Union(ctx, all)
		})
	}
	return filter.Update(ctx, output, func(f filter.Filter) error { return mergeInto(ctx, f, output, others) })
}

func mergeInto(ctx context.Context, first filter.Filter, name string, sources []string) error {
	for _, source := range sources {
		err := withLocal(ctx, source, func(next filter.Filter) error {
			if err := union(first, next); err != nil {
				return fmt.Errorf("%s and %s: %w", shown(name), shown(source), err)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func union(to, from filter.Filter) error {
	a, errA := asBloom(to, "merged")
	b, errB := asBloom(from, "merged")
	if err := cmp.Or(errA, errB); err != nil {
		return err
	}
	if err := a.Union(b); err != nil {
		return err
	}
	return a.Check()
}
