package redisfilter

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/valkey-io/valkey-go"

	"github.com/hashloom/hashloom/filter"
	"github.com/hashloom/hashloom/filter/internal/blocked"
)

// docs/filter-format.md specifies what the server holds.
const (
	version = 1

	// One block short of 8 MiB, a shard fits that allocation with its trailer and
	// the server's header. A byte over would take 10 MiB.
	shardBlocks = 1<<17 - 1
	shardBytes  = shardBlocks * blocked.BlockBytes

	// A write makes a lost string again, of zeros. So each shard ends in a trailer,
	// of a marker that only its creation writes, and a count of keys.
	marker      = "HLSHARD1"
	trailerSize = len(marker) + 8
)

// A layout is the value of the key that has the filter's name.
type layout struct {
	Version    int     `json:"hashloom_filter"`
	Generation string  `json:"generation"`
	Capacity   uint64  `json:"capacity"`
	Rate       float64 `json:"rate"`
	Bytes      uint64  `json:"bytes"`
	Probes     int     `json:"probes"`
}

var errForeign = errors.New("the key holds something that is not a hashloom filter")

func (f *Filter) readLayout(ctx context.Context) (*layout, error) {
	if f.name == "" || strings.ContainsAny(f.name, "{}") {
		return nil, errors.New("a name must not be empty or have braces, which would keep a cluster from spreading the filter")
	}
	return parseLayout(f.client.Do(ctx, f.client.B().Get().Key(f.name).Build()))
}

func parseLayout(reply valkey.ValkeyResult) (*layout, error) {
	text, err := reply.AsBytes()
	l := new(layout)
	switch {
	case valkey.IsValkeyNil(err):
		return nil, ErrNotFound
	case err != nil && !strings.HasPrefix(err.Error(), "WRONGTYPE"):
		return nil, err
	case json.Unmarshal(text, l) != nil || l.Version < 1:
		return nil, errForeign
	case l.Version > version:
		return nil, fmt.Errorf("it needs a later hashloom: it has format %d, and the latest known is %d", l.Version, version)
	}
	return l, l.info().CheckBloom()
}

func (l *layout) info() filter.Info {
	return filter.Info{Kind: filter.KindBloom, Capacity: l.Capacity, Rate: l.Rate, Bytes: l.Bytes, Probes: l.Probes}
}

func (l *layout) shards() int { return int((l.Bytes + shardBytes - 1) / shardBytes) }

// size returns the bytes of a shard before its trailer.
func (l *layout) size(shard int) int64 {
	return min(shardBytes, int64(l.Bytes)-int64(shard)*shardBytes)
}

// part returns a shard's part of all the bits.
func (l *layout) part(bits []byte, shard int) []byte { return bits[shard*shardBytes:][:l.size(shard)] }

// locate returns the shard of a hash, and the offset of its block there.
func (l *layout) locate(hash uint64) (shard int, offset int64) {
	block := blocked.Index(hash, l.Bytes/blocked.BlockBytes)
	return int(block / shardBlocks), int64(block%shardBlocks) * blocked.BlockBytes
}

func (f *Filter) key(l *layout, shard int) string {
	return f.name + ":" + l.Generation + ":" + strconv.Itoa(shard)
}

func (f *Filter) read(l *layout, shard int, offset, size int64) valkey.Completed {
	return f.client.B().Getrange().Key(f.key(l, shard)).Start(offset).End(offset + size - 1).Build()
}

func (f *Filter) readTrailer(l *layout, shard int) valkey.Completed {
	return f.read(l, shard, l.size(shard), int64(trailerSize))
}

func parseTrailer(trailer []byte, err error) (count uint64, _ error) {
	if err != nil {
		return 0, err
	}
	if len(trailer) != trailerSize || string(trailer[:len(marker)]) != marker {
		return 0, ErrLost
	}
	return binary.BigEndian.Uint64(trailer[len(marker):]), nil
}

// addCount adds to the count in a shard's trailer. The filter's count is their sum.
func (f *Filter) addCount(ctx context.Context, l *layout, shard int, count uint64) error {
	if count == 0 {
		return nil
	}
	offset := 8 * (l.size(shard) + int64(len(marker)))
	return f.client.Do(ctx, f.client.B().Bitfield().Key(f.key(l, shard)).Incrby("i64", offset, int64(count)).Build()).Error()
}

// drop deletes the shards of a layout.
func (f *Filter) drop(ctx context.Context, l *layout) error {
	commands := make(valkey.Commands, l.shards())
	for shard := range commands {
		commands[shard] = f.client.B().Unlink().Key(f.key(l, shard)).Build()
	}
	return f.do(ctx, commands...)
}

// do runs commands for their effect, and returns the first error.
func (f *Filter) do(ctx context.Context, commands ...valkey.Completed) error {
	for _, reply := range f.client.DoMulti(ctx, commands...) {
		if err := reply.Error(); err != nil {
			return err
		}
	}
	return nil
}
