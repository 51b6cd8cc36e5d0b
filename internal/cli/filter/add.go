package filter

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/filter"
	"github.com/hashloom/hashloom/filter/redisfilter"
	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/cli/sizing"
	"github.com/hashloom/hashloom/internal/input"
	"github.com/hashloom/hashloom/internal/spool"
)

const rebuildAdvice = "build it again from all the keys, with 'hashloom filter build' and a larger --capacity"

// An addition is one run of the command.
type addition struct {
	where    string
	keys     keySource
	printNew bool
	backlog  backlog
}

func addCommand() *cobra.Command {
	var a addition
	cmd := &cobra.Command{
		Use:   "add FILTER [FILE...]",
		Short: "Add keys to a filter",
		Long: `Add the keys in the files, or in standard input, to a Bloom or scalable filter.

It reads all the input first. If the keys would take the filter past its capacity,
it fails, prints no line and changes nothing. Several may run at once.

With --print-new, print each line whose key the filter did not hold. Only for a
filter in Redis and standard input are lines added and printed as they come.`,
		Example: `  hashloom filter add listed.filter more.txt
  hashloom filter add --print-new seen.filter links.txt > to-fetch.txt`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			a.where, a.keys.paths, a.keys.printed = args[0], command.OrStdin(args[1:]), a.printNew
			return a.run(cmd.Context())
		},
	}
	cmd.Flags().BoolVar(&a.printNew, "print-new", false, "print the lines not seen before")
	a.keys.column.Register(cmd)
	return cmd
}

func (a *addition) run(ctx context.Context) error {
	a.backlog = backlog{spool: spool.New(spillDir(a.where)), withLines: a.printNew}
	defer a.backlog.spool.Close()
	return command.Write("", func(w *bufio.Writer) error {
		if redisfilter.IsURL(a.where) {
			return withRemote(ctx, a.where, func(remote *redisfilter.Filter) error {
				return advise(a.toRemote(ctx, w, remote), rebuildAdvice)
			})
		}
		if _, err := os.Stat(a.where); errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s: there is no such filter; make one with 'hashloom filter build --capacity N'", a.where)
		}
		if err := a.keys.eachBatch(ctx, noWork, a.backlog.add); err != nil {
			return err
		}
		sizing.SpareMemory()
		return filter.Update(ctx, a.where, func(f filter.Filter) error { return a.toLocal(w, f) })
	})
}

// toLocal prints before the file is replaced: after a crash between the two, a
// line is printed again, where the other order would lose it.
func (a *addition) toLocal(w *bufio.Writer, f filter.Filter) error {
	growable, ok := f.(filter.Growable)
	if !ok {
		return fmt.Errorf("%s: a fuse filter takes no more keys; build it again from all the keys, with 'hashloom filter build'", a.where)
	}
	fresh := spool.New(spillDir(a.where))
	defer fresh.Close()
	err := a.backlog.each(func(b *batch) error {
		err := growable.Insert(b.hashes, b.marks)
		if err == nil && a.printNew {
			_, err = fresh.Write(b.lines(true))
		}
		return err
	})
	if err != nil {
		return advise(fmt.Errorf("%s is unchanged: %w", a.where, err), rebuildAdvice)
	}
	_, err = io.Copy(w, fresh.Reader())
	return cmp.Or(err, w.Flush())
}

func (a *addition) toRemote(ctx context.Context, w *bufio.Writer, remote *redisfilter.Filter) error {
	// add takes batches all or not at all.
	add := func(keys uint64, each func(func(*batch) error) error) error {
		if err := remote.CheckRoom(ctx, keys, func(visit func([]uint64) error) error {
			return each(func(b *batch) error { return visit(b.hashes) })
		}); err != nil {
			return err
		}
		return each(func(b *batch) error {
			// Whatever fails, a key that went in as new is printed: it will never be new again.
			err := remote.AddHashes(ctx, b.hashes, b.marks)
			if a.printNew {
				w.Write(b.lines(true))
			}
			return cmp.Or(err, w.Flush())
		})
	}
	if a.printNew && slices.Equal(a.keys.paths, []string{input.Stdin}) {
		return a.keys.eachBatch(ctx, noWork, func(b *batch) error {
			return add(uint64(len(b.hashes)), func(visit func(*batch) error) error { return visit(b) })
		})
	}
	if err := a.keys.eachBatch(ctx, noWork, a.backlog.add); err != nil {
		return err
	}
	return add(a.backlog.keys, a.backlog.each)
}
