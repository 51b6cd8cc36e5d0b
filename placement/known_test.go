package placement_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/hashloom/hashloom/internal/cpu"
	"github.com/hashloom/hashloom/internal/testenv"
	"github.com/hashloom/hashloom/placement"
)

func TestKnownSlots(t *testing.T) {
	table := build("", named("a", "b", "c"))
	slots := slotOwners(table)
	testenv.Equal(t, "slots of each", tally(slots), map[string]int{"a": 87454, "b": 87065, "c": 87625})
	testenv.Equal(t, "first slots", strings.Join(slots[:8], " "), "a a b b b c a b")
	for key, want := range map[string]string{"": "46106 b", "key0": "119652 b", "key1": "57652 c", "key3": "116495 a"} {
		slot, _ := table.Slot(key)
		testenv.Equal(t, "key "+key, fmt.Sprint(slot, " ", table.Locate(key).Name), want)
	}
}

// Users have stored data by these answers. A digest may never change.
func TestKnownOwnersAndReplicas(t *testing.T) {
	for _, c := range []struct {
		algorithm placement.Algorithm
		heaviest  int
		digest    uint64
	}{
		{placement.Slots, 1, 0x45770e4e7d571acc},
		{placement.Slots, 7, 0xedf7cd3fc5ff2e08},
		{placement.Ring, 1, 0x1b525a7bcece014b},
		{placement.Ring, 7, 0x930da8e72798ad8b},
		{placement.Rendezvous, 1, 0x9ca5cb30bbbe7e6a},
		{placement.Rendezvous, 7, 0x8709cef2123b818d},
		{placement.Maglev, 1, 0xcc29615d9b570aa1},
		{placement.Maglev, 7, 0xe1a8fa91d6a9cde2},
		{placement.Jump, 1, 0x50e19da237a663c2},
		{placement.Modulo, 1, 0x79374e35bde90250},
	} {
		nodes := fleet(120)
		for i := range nodes {
			nodes[i].Weight, nodes[i].Zone = 1+i%c.heaviest, fmt.Sprint("zone", i%3)
		}
		table := build(c.algorithm, nodes)
		for path := range cpu.Paths() {
			var answers []byte
			for i, key := range keys(3000) {
				key += strings.Repeat("x", i%70)
				answers = fmt.Appendln(answers, table.Locate(key).Name, replicas(table, key, 1+i%6))
			}
			if got := xxh3.Hash(answers); got != c.digest {
				t.Errorf("%s, weights to %d, %s: digest %#016x, want %#016x", c.algorithm, c.heaviest, path, got, c.digest)
			}
		}
	}
}
