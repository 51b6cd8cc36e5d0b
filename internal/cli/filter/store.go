package filter

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/term"

	"github.com/hashloom/hashloom/filter"
	"github.com/hashloom/hashloom/filter/redisfilter"
	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/input"
)

// withRemote connects to a filter in Redis for the length of a call to use.
func withRemote(ctx context.Context, address string, use func(*redisfilter.Filter) error) error {
	client, name, err := redisfilter.Dial(address)
	if err != nil {
		return err
	}
	defer client.Close()
	remote, err := redisfilter.Open(ctx, client, name)
	if err != nil {
		return err
	}
	return use(remote)
}

// withLocal maps a file, or downloads from Redis, for the length of a call to use.
func withLocal(ctx context.Context, where string, use func(filter.Filter) error) error {
	if redisfilter.IsURL(where) {
		return withRemote(ctx, where, func(remote *redisfilter.Filter) error {
			local, err := remote.Download(ctx)
			if err != nil {
				return err
			}
			return use(local)
		})
	}
	file, err := filter.Open(where)
	if err != nil {
		return err
	}
	return errors.Join(use(file.Filter), file.Close())
}

// produce puts the filter that build returns in a file or in Redis. It connects
// first, so that a wrong address costs no long wait.
func produce(ctx context.Context, where string, build func() (filter.Filter, error)) error {
	var store func(filter.Filter) error
	switch {
	case redisfilter.IsURL(where):
		client, name, err := redisfilter.Dial(where)
		if err != nil {
			return err
		}
		defer client.Close()
		store = func(f filter.Filter) error {
			bloom, err := asBloom(f, "put in Redis")
			if err == nil {
				_, err = redisfilter.Upload(ctx, client, name, bloom)
			}
			return err
		}
	case where == input.Stdin:
		if term.IsTerminal(int(os.Stdout.Fd())) {
			return command.Usagef("a filter is binary, and standard output is a terminal")
		}
		store = func(f filter.Filter) error {
			return command.WriteRaw(where, func(w *bufio.Writer) error {
				_, err := f.WriteTo(w)
				return err
			})
		}
	default:
		if _, err := os.Stat(filepath.Dir(where)); err != nil {
			return err
		}
		store = func(f filter.Filter) error { return filter.Save(ctx, where, f) }
	}
	f, err := build()
	if err != nil {
		return err
	}
	return store(f)
}

func asBloom(f filter.Filter, done string) (*filter.Bloom, error) {
	bloom, ok := f.(*filter.Bloom)
	if !ok {
		return nil, fmt.Errorf("a %s filter cannot be %s, only one built with --kind bloom", f.Info().Kind, done)
	}
	return bloom, nil
}

// spillDir returns where to keep what does not fit in memory: beside the filter,
// since the temporary folder is often small or in memory itself.
func spillDir(where string) string {
	if info, err := os.Stat(where); redisfilter.IsURL(where) || where == input.Stdin || err == nil && !info.Mode().IsRegular() {
		return os.TempDir()
	}
	return filepath.Dir(where)
}

// shown returns what messages call a filter, which leaves out any password.
func shown(where string) string {
	if redisfilter.IsURL(where) {
		return where[strings.LastIndexByte(where, '@')+1:]
	}
	return where
}
