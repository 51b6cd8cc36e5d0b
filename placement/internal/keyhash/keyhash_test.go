package keyhash

import (
	"hash/crc32"
	"math/rand/v2"
	"testing"

	"github.com/cespare/xxhash/v2"
	"github.com/zeebo/xxh3"

	"github.com/hashloom/hashloom/internal/testenv"
)

func TestKnownHashes(t *testing.T) {
	for f, want := range map[Func]uint64{
		XXH64: 0x8cb841db40e6ae83, BLAKE2b: 0x2bf7f2a6af8babf5, MD5: 0x94e7f925, CRC32: 0xcbf43926,
		TwemproxyFNV: 0x23c6cdfc, KafkaMurmur2: 0x1362de66, RedisSlot: 0x31c3,
	} {
		testenv.Equal(t, "hash of 123456789", f.Sum("123456789"), want)
	}
	for key, want := range map[string]int32{
		"21": -973932308, "foobar": -790332482, "abc": 479470107,
		"a-little-bit-long-string": -985981536, "a-little-bit-longer-string": -1486304829,
	} {
		testenv.Equal(t, "murmur2 of "+key, int32(murmur2(key)), want)
	}
}

func bitwiseCRC16(key []byte) (crc uint16) {
	for _, b := range key {
		crc ^= uint16(b) << 8
		for range 8 {
			crc = crc<<1 ^ crc>>15*0x1021
		}
	}
	return crc
}

func TestShortCutsAtEveryLength(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for i := range 3000 {
		raw := make([]byte, i%150)
		testenv.Must(random.Read(raw))
		key := string(raw)
		testenv.Equal(t, "XXH64", XXH64.Sum(key), xxhash.Sum64(raw))
		testenv.Equal(t, "CRC32", CRC32.Sum(key), uint64(crc32.ChecksumIEEE(raw)))
		testenv.Equal(t, "CRC16", crc16(key), bitwiseCRC16(raw))
		if IsMedium(key) {
			testenv.Equal(t, "XXH3", Finish(key, Head(key)+Tail(key)), xxh3.Hash(raw))
		}
	}
}

func TestHashTags(t *testing.T) {
	for key, want := range map[string]string{"a{b}c": "b", "{{b}}": "{b", "a{b}{c}": "b", "a{}{c}": "a{}{c}", "a{b": "a{b", "}a{": "}a{", "": ""} {
		testenv.Equal(t, key, (&Hasher{Tag: "{}"}).Sum(key), XXH3.Sum(want))
	}
	testenv.Equal(t, "one byte for both ends", (&Hasher{Tag: "$$"}).Sum("a$b$c$"), XXH3.Sum("b"))
}
