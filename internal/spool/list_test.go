package spool_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/hashloom/hashloom/internal/spool"
	"github.com/hashloom/hashloom/internal/testenv"
)

func TestList(t *testing.T) {
	item := func(i int) string { return strings.Repeat(string(rune('a'+i%26)), i%7*3000) }
	for _, memory := range []int64{0, 6 << 20, 64 << 20} {
		list := spool.NewList(t.TempDir(), memory)
		var items spool.Items
		for i := range 1000 {
			if items.Add([]byte(item(i))); i%3 == 0 {
				testenv.OK(t, list.Append(&items))
				items.Reset()
			}
		}
		testenv.Equal(t, "length", list.Len(), 1000)
		for i := range 1000 {
			testenv.Equal(t, "item", string(testenv.Must(list.Read(nil, i))) == item(i), true)
		}
		list.Close()
	}
}

func TestWords(t *testing.T) {
	words, want, random := spool.NewWords(t.TempDir(), 16<<10), map[int64]uint32{}, rand.New(rand.NewPCG(1, 2))
	defer words.Close()
	for range 5000 {
		i := random.Int64N(1000) * 37
		testenv.Equal(t, "word", words.Get(i), want[i])
		want[i] = random.Uint32()
		words.Set(i, want[i])
	}
	testenv.OK(t, words.Err())
}
