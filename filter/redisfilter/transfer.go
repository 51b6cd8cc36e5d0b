package redisfilter

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"time"

	"github.com/valkey-io/valkey-go"

	"github.com/hashloom/hashloom/filter"
	"github.com/hashloom/hashloom/internal/memory"
	"github.com/hashloom/hashloom/internal/view"
)

// abandonAfter is when the strings of a transfer that was killed go away.
const abandonAfter = 6 * time.Hour

// Upload gives a name to a copy of a local filter. Any filter that had the name
// serves until the copy is whole, and is then deleted.
func Upload(ctx context.Context, client valkey.Client, name string, local *filter.Bloom) (*Filter, error) {
	f := &Filter{client: client, name: name}
	if _, err := f.readLayout(ctx); err != nil && !errors.Is(err, ErrNotFound) {
		return nil, f.named(err)
	}
	if err := f.publish(ctx, local.Info(), local.Bits(), true); err != nil {
		return nil, f.named(err)
	}
	return Open(ctx, client, name)
}

// publish writes the shards of a new generation, and then points the name at them.
func (f *Filter) publish(ctx context.Context, info filter.Info, bits []byte, replace bool) error {
	l := &layout{version, rand.Text()[:12], info.Capacity, info.Rate, info.Bytes, info.Probes}
	value, err := json.Marshal(l)
	if err == nil {
		err = f.writeShards(ctx, l, bits, info.Count)
	}
	if err != nil {
		_ = f.drop(context.WithoutCancel(ctx), l) // or they expire
		return err
	}
	set := f.client.B().Set().Key(f.name).Value(string(value))
	if !replace {
		err := f.client.Do(ctx, set.Nx().Build()).Error()
		if valkey.IsValkeyNil(err) { // another client was first
			return f.drop(ctx, l)
		}
		return err
	}
	old, err := parseLayout(f.client.Do(ctx, set.Get().Build()))
	if err == nil {
		return f.drop(ctx, old)
	} else if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}

func (f *Filter) writeShards(ctx context.Context, l *layout, bits []byte, count uint64) error {
	trailer := marker + string(make([]byte, trailerSize-len(marker)))
	var value []byte
	keep := make(valkey.Commands, l.shards())
	for shard := range keep {
		key := f.key(l, shard)
		write := f.client.B().Setrange().Key(key).Offset(l.size(shard)).Value(trailer).Build()
		if count > 0 {
			value = append(append(value[:0], l.part(bits, shard)...), trailer...)
			write = f.client.B().Set().Key(key).Value(view.String(value)).Build()
		}
		if err := f.do(ctx, write, f.client.B().Expire().Key(key).Seconds(int64(abandonAfter.Seconds())).Build()); err != nil {
			return err
		}
		keep[shard] = f.client.B().Persist().Key(key).Build()
	}
	if err := f.addCount(ctx, l, 0, count); err != nil {
		return err
	}
	for _, reply := range f.client.DoMulti(ctx, keep...) {
		if kept, err := reply.AsBool(); err != nil {
			return err
		} else if !kept {
			return ErrLost
		}
	}
	return nil
}

// Download returns a local copy, which has at least the keys added before the call.
func (f *Filter) Download(ctx context.Context) (local *filter.Bloom, err error) {
	err = f.withLayout(ctx, func(l *layout) (err error) {
		local, err = f.download(ctx, l)
		return err
	})
	return local, err
}

func (f *Filter) download(ctx context.Context, l *layout) (*filter.Bloom, error) {
	bits, err := memory.Bytes(l.Bytes)
	if err != nil {
		return nil, err
	}
	info := l.info()
	for shard := range l.shards() {
		value, err := f.client.Do(ctx, f.read(l, shard, 0, l.size(shard)+int64(trailerSize))).AsBytes()
		count, err := parseTrailer(value[copy(l.part(bits, shard), value):], err)
		if err != nil {
			return nil, err
		}
		info.Count += count
	}
	return filter.RestoreBloom(info, bits)
}

// Union adds all the keys of a local filter with the same config, while other
// clients go on adding theirs. If the result would be past the capacity it returns
// a [*filter.FullError] and changes nothing.
func (f *Filter) Union(ctx context.Context, local *filter.Bloom) error {
	return f.withLayout(ctx, func(l *layout) error {
		both, err := f.download(ctx, l)
		if err != nil {
			return err
		}
		before := both.Info().Count
		if err := both.Union(local); err != nil {
			return err
		}
		if err := both.Check(); err != nil {
			return err
		}
		for shard := range l.shards() {
			if err := f.or(ctx, l, shard, l.part(local.Bits(), shard)); err != nil {
				return err
			}
		}
		return f.addCount(ctx, l, 0, both.Info().Count-before)
	})
}

func (f *Filter) or(ctx context.Context, l *layout, shard int, bits []byte) error {
	key := f.key(l, shard)
	staged := "{" + key + "}:" + rand.Text() // in the shard's slot of a cluster
	replies := f.client.DoMulti(ctx,
		f.client.B().Set().Key(staged).Value(view.String(bits)).Ex(abandonAfter).Build(),
		f.client.B().Bitop().Or().Destkey(key).Key(key, staged).Build(),
		f.client.B().Unlink().Key(staged).Build(),
		f.readTrailer(l, shard))
	wasThere, err := replies[2].AsBool()
	if err := cmp.Or(replies[0].Error(), replies[1].Error(), err); err != nil {
		return err
	}
	if !wasThere {
		return errors.New("the server evicted the bits before they were merged")
	}
	_, err = parseTrailer(replies[3].AsBytes())
	return err
}
