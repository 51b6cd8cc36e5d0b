package filter_test

import (
	"bytes"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/hashloom/hashloom/filter"
	"github.com/hashloom/hashloom/internal/testenv"
)

var kinds = []filter.Kind{filter.KindBloom, filter.KindFuse, filter.KindScalable}

func url(i int) string { return "https://example.com/" + strings.Repeat("a", i%70) + strconv.Itoa(i) }

func urls(first, count int) []string {
	keys := make([]string, count)
	for i := range keys {
		keys[i] = url(first + i)
	}
	return keys
}

func countFound(f filter.Filter, keys []string) (count int) {
	found := make([]bool, len(keys))
	f.HasBatch(keys, found)
	for _, has := range found {
		if has {
			count++
		}
	}
	return count
}

// checkFilter wants all the keys found, and others at no more than the rate.
func checkFilter(t *testing.T, f filter.Filter, keys []string, rate float64) {
	t.Helper()
	testenv.Equal(t, "keys found", countFound(f, keys), len(keys))
	const others = 100_000
	mistakes, expected := float64(countFound(f, urls(1<<30, others))), f.Estimate().Rate*others
	if f.Estimate().Rate > rate || math.Abs(mistakes-expected) > 5*math.Sqrt(expected)+2 {
		t.Fatalf("%+v: %v mistakes in %d, and an estimated rate of %v", f.Info(), mistakes, others, f.Estimate().Rate)
	}
}

func build(tb testing.TB, config filter.BuilderConfig, keys []string) filter.Filter {
	tb.Helper()
	builder := testenv.Must(filter.NewBuilder(config))
	defer builder.Close()
	testenv.OK(tb, builder.AddBatch(keys))
	return testenv.Must(builder.Build(tb.Context()))
}

func bloomOf(config filter.Config, keys []string) *filter.Bloom {
	f := testenv.Must(filter.NewBloom(config))
	f.AddBatch(keys)
	return f
}

func encoded(f filter.Filter) []byte {
	var file bytes.Buffer
	testenv.Must(f.WriteTo(&file))
	return file.Bytes()
}
