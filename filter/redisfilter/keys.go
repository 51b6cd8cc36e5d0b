package redisfilter

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/valkey-io/valkey-go"

	"github.com/hashloom/hashloom/filter"
	"github.com/hashloom/hashloom/filter/internal/blocked"
	"github.com/hashloom/hashloom/hashtable"
	"github.com/hashloom/hashloom/internal/view"
)

// pipelineDepth is the most keys to a round trip.
const pipelineDepth = 2048

func hashAll(keys []string) []uint64 {
	hashes := make([]uint64, len(keys))
	for i, key := range keys {
		hashes[i] = filter.Hash(key)
	}
	return hashes
}

// Has reports whether key may have been added.
func (f *Filter) Has(ctx context.Context, key string) (bool, error) {
	var found [1]bool
	err := f.HasBatch(ctx, []string{key}, found[:])
	return found[0], err
}

// HasBytes is [Filter.Has] for bytes.
func (f *Filter) HasBytes(ctx context.Context, key []byte) (bool, error) {
	return f.Has(ctx, view.String(key))
}

// HasBatch sets found[i] to Has(keys[i]). After an error, found means nothing.
func (f *Filter) HasBatch(ctx context.Context, keys []string, found []bool) error {
	return f.HasHashes(ctx, hashAll(keys), found)
}

// HasHashes is [Filter.HasBatch] for the results of [filter.Hash].
func (f *Filter) HasHashes(ctx context.Context, hashes []uint64, found []bool) error {
	return f.inBatches(ctx, hashes, found, f.has)
}

// Add adds key, and reports whether it was new. Like [filter.Bloom.Add] it takes
// keys past the capacity; see [Filter.CheckRoom].
func (f *Filter) Add(ctx context.Context, key string) (bool, error) {
	var fresh [1]bool
	err := f.AddBatchNew(ctx, []string{key}, fresh[:])
	return fresh[0], err
}

// AddBytes is [Filter.Add] for bytes.
func (f *Filter) AddBytes(ctx context.Context, key []byte) (bool, error) {
	return f.Add(ctx, view.String(key))
}

// AddBatch adds the keys.
func (f *Filter) AddBatch(ctx context.Context, keys []string) error {
	return f.AddBatchNew(ctx, keys, make([]bool, len(keys)))
}

// AddBatchNew adds the keys in order, and sets fresh[i] to whether keys[i] was new.
// After an error, only what fresh says was new can be trusted.
func (f *Filter) AddBatchNew(ctx context.Context, keys []string, fresh []bool) error {
	return f.AddHashes(ctx, hashAll(keys), fresh)
}

// AddHashes is [Filter.AddBatchNew] for the results of [filter.Hash].
func (f *Filter) AddHashes(ctx context.Context, hashes []uint64, fresh []bool) error {
	clear(fresh[:len(hashes)])
	return f.inBatches(ctx, hashes, fresh, f.add)
}

func (f *Filter) inBatches(ctx context.Context, hashes []uint64, results []bool, run func(context.Context, *layout, []uint64, []bool) error) error {
	for batch := range slices.Chunk(hashes, pipelineDepth) {
		if err := f.withLayout(ctx, func(l *layout) error { return run(ctx, l, batch, results) }); err != nil {
			return err
		}
		results = results[len(batch):]
	}
	return nil
}

// has reads each key's block, and then the trailers of the shards read: a shard
// that has its marker afterwards was whole before.
func (f *Filter) has(ctx context.Context, l *layout, hashes []uint64, found []bool) error {
	commands, shards := make(valkey.Commands, 0, len(hashes)+l.shards()), map[int]bool{}
	for _, hash := range hashes {
		shard, offset := l.locate(hash)
		commands, shards[shard] = append(commands, f.read(l, shard, offset, blocked.BlockBytes)), true
	}
	for shard := range shards {
		commands = append(commands, f.readTrailer(l, shard))
	}
	replies := f.client.DoMulti(ctx, commands...)
	for _, reply := range replies[len(hashes):] {
		if _, err := parseTrailer(reply.AsBytes()); err != nil {
			return err
		}
	}
	for i, hash := range hashes {
		block, err := replies[i].AsBytes()
		if err != nil {
			return err
		}
		if len(block) != blocked.BlockBytes {
			return ErrLost
		}
		found[i] = blocked.Lanes(l.Probes).Has((*blocked.Block)(block), hash)
	}
	return nil
}

// add sends one BITFIELD a key. It is atomic, and returns the first byte of the
// marker and each bit as it was.
func (f *Filter) add(ctx context.Context, l *layout, hashes []uint64, fresh []bool) error {
	commands := make(valkey.Commands, len(hashes))
	for i, hash := range hashes {
		shard, offset := l.locate(hash)
		command := f.client.B().Arbitrary("BITFIELD").Keys(f.key(l, shard)).Args("GET", "u8", strconv.FormatInt(8*l.size(shard), 10))
		for lane := range l.Probes {
			// Redis counts from the high bit of a byte.
			bit := 8*offset + int64(blocked.Lanes(l.Probes).Bit(hash, lane)^7)
			command = command.Args("SET", "u1", strconv.FormatInt(bit, 10), "1")
		}
		commands[i] = command.Build()
	}
	var count uint64
	var counter int // the shard that takes the count: any that is whole
	var failure error
	for i, reply := range f.client.DoMulti(ctx, commands...) {
		old, err := reply.AsIntSlice()
		switch {
		case err != nil:
			failure = err
		case len(old) != 1+l.Probes || old[0] != int64(marker[0]):
			failure = ErrLost
		case slices.Contains(old[1:], 0):
			fresh[i] = true
			count++
			counter, _ = l.locate(hashes[i])
		}
	}
	return cmp.Or(failure, f.addCount(ctx, l, counter, count))
}

// CheckRoom returns a [*filter.FullError] if adding hashes would take the filter
// past its capacity. There are at most limit of them, and each calls its argument
// with some at a time. It changes nothing, and other clients may take the room.
func (f *Filter) CheckRoom(ctx context.Context, limit uint64, each func(visit func(hashes []uint64) error) error) error {
	info, err := f.Info(ctx)
	if err != nil || info.Count+limit <= info.Capacity {
		return err
	}
	absent := hashtable.NewMap[uint64, struct{}](0)
	return each(func(hashes []uint64) error {
		found := make([]bool, len(hashes))
		if err := f.HasHashes(ctx, hashes, found); err != nil {
			return err
		}
		for i, hash := range hashes {
			if !found[i] {
				absent.Put(hash, struct{}{})
			}
		}
		if absent.Len() > 0 && info.Count+uint64(absent.Len()) > info.Capacity {
			return f.named(&filter.FullError{Capacity: info.Capacity})
		}
		return nil
	})
}
