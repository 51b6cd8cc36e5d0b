// Package profile describes how other systems place keys, in terms of package
// engine. docs/profiles-spec.md is the specification.
//
// Floating-point steps are rounded one by one, as the originals round them. The
// conversions that look needless keep the compiler from fusing two.
package profile

import (
	"cmp"
	"crypto/md5"
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/hashloom/hashloom/internal/view"
	"github.com/hashloom/hashloom/placement/internal/engine"
	"github.com/hashloom/hashloom/placement/internal/keyhash"
)

// Dapr is the ring of Dapr's placement service.
func Dapr(members []engine.Member, vnodes int) engine.RingSpec {
	return engine.RingSpec{
		Members: lastWins(members),
		Count:   func(engine.Member) int64 { return int64(vnodes) },
		Points:  numbered(keyhash.BLAKE2b, func(name, number string) string { return name + number }),
	}
}

// Groupcache is the ring of groupcache's consistenthash.
func Groupcache(members []engine.Member, vnodes int) engine.RingSpec {
	return engine.RingSpec{
		Members: lastWins(members),
		Count:   func(engine.Member) int64 { return int64(vnodes) },
		Points:  numbered(keyhash.CRC32, func(name, number string) string { return number + name }),
	}
}

// Ketama is libmemcached's weighted ketama.
func Ketama(members []engine.Member) engine.RingSpec {
	const perDigest = md5.Size / 4
	total, n := float32(totalWeight(members)), float32(len(members))
	return engine.RingSpec{
		Members: members,
		Count: func(m engine.Member) int64 {
			share := float32(m.Weight) / total
			return perDigest * int64(float32(float32(share*160)/perDigest)*n)
		},
		Points: func(name string, points []uint64) {
			for i := range len(points) / perDigest {
				digest := md5.Sum([]byte(ketamaLabel(name) + "-" + strconv.Itoa(i)))
				for j := range perDigest {
					points[i*perDigest+j] = uint64(binary.LittleEndian.Uint32(digest[4*j:]))
				}
			}
		},
	}
}

func ketamaLabel(name string) string { return strings.TrimSuffix(name, ":11211") }

// Twemproxy is ketama with ties going to the shorter label.
func Twemproxy(members []engine.Member) engine.RingSpec {
	members = slices.Clone(members)
	slices.SortStableFunc(members, func(a, b engine.Member) int {
		x, y := ketamaLabel(a.Name), ketamaLabel(b.Name)
		return cmp.Or(cmp.Compare(len(x), len(y)), strings.Compare(x, y))
	})
	return Ketama(members)
}

// Nginx is the ring of "hash KEY consistent".
func Nginx(members []engine.Member) engine.RingSpec {
	return engine.RingSpec{
		Members: members,
		Count:   func(m engine.Member) int64 { return 160 * int64(m.Weight) },
		Points: func(name string, points []uint64) {
			host, port := nginxHostAndPort(name)
			text := []byte(host + "\x00" + port + "\x00\x00\x00\x00")
			for i := range points {
				points[i] = keyhash.CRC32.Sum(view.String(text))
				binary.LittleEndian.PutUint32(text[len(text)-4:], uint32(points[i]))
			}
		},
	}
}

func nginxHostAndPort(name string) (host, port string) {
	if scheme, path, found := strings.Cut(name, ":"); found && strings.EqualFold(scheme, "unix") {
		return path, ""
	}
	if host, found := strings.CutSuffix(strings.TrimRight(name, "0123456789"), ":"); found {
		return host, name[len(host)+1:]
	}
	return name, ""
}

// EnvoyRing is Envoy's RING_HASH and gRPC's ring_hash.
func EnvoyRing(members []engine.Member, minSize, maxSize int) engine.RingSpec {
	total, least := float64(totalWeight(members)), 1.0
	for _, m := range members {
		least = min(least, float64(m.Weight)/total)
	}
	scale := min(math.Ceil(least*float64(minSize))/least, float64(maxSize))

	counts := make(map[engine.ID]int64, len(members))
	var target float64
	for _, m := range members {
		made := math.Ceil(target)
		target += float64(scale * (float64(m.Weight) / total))
		counts[m.ID] = int64(math.Ceil(target) - made)
	}
	return engine.RingSpec{
		Members: members,
		Count:   func(m engine.Member) int64 { return counts[m.ID] },
		Points:  numbered(keyhash.XXH64, func(name, number string) string { return name + "_" + number }),
	}
}

// numbered makes each point the hash of a name and the point's number.
func numbered(hash keyhash.Func, join func(name, number string) string) func(string, []uint64) {
	return func(name string, points []uint64) {
		for i := range points {
			points[i] = hash.Sum(join(name, strconv.Itoa(i)))
		}
	}
}

func lastWins(members []engine.Member) []engine.Member {
	members = slices.Clone(members)
	slices.Reverse(members)
	return members
}

func totalWeight(members []engine.Member) (total uint64) {
	for _, m := range members {
		total += uint64(m.Weight)
	}
	return total
}
