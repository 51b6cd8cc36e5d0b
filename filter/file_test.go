package filter_test

import (
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/hashloom/hashloom/filter"
	"github.com/hashloom/hashloom/internal/testenv"
)

var samples = map[string]filter.BuilderConfig{
	"bloom":        {Capacity: 100},
	"bloom-narrow": {Capacity: 100, Rate: 1e-7},
	"fuse":         {Kind: filter.KindFuse},
	"scalable":     {Kind: filter.KindScalable, Capacity: 40},
}

func samplePath(name string) string { return filepath.Join("testdata", name+"-format-1.filter") }

func TestKnownFiles(t *testing.T) {
	for name, config := range samples {
		built := build(t, config, urls(0, 100))
		testenv.Equal(t, name, encoded(built), testenv.Must(os.ReadFile(samplePath(name))))
		file := testenv.Must(filter.Open(samplePath(name)))
		testenv.Equal(t, "info", file.Info(), built.Info())
		testenv.Equal(t, "found", countFound(file, urls(0, 100)), 100)
		testenv.OK(t, file.Close())
	}
}

func TestDamagedFilesAreRefused(t *testing.T) {
	whole := encoded(bloomOf(filter.Config{}, urls(0, 1000)))
	zeroed := slices.Clone(whole)
	clear(zeroed[640:704])
	for cause, data := range map[string][]byte{"bad checksum": zeroed, "cut short": whole[:len(whole)-1], "not a hashloom filter": []byte("a\nb\n")} {
		_, err := filter.Open(testenv.File(t, "name", string(data)))
		testenv.ErrorHas(t, err, "name: ", cause)
	}
}

func TestUpdatesTakeTurns(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	testenv.OK(t, filter.Save(t.Context(), path, bloomOf(filter.Config{}, nil)))
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			err := filter.Update(t.Context(), path, func(f filter.Filter) error {
				if f.(*filter.Bloom).AddBatch(urls(100*i, 100)); i == 7 {
					return os.ErrInvalid
				}
				return nil
			})
			if errors.Is(err, os.ErrInvalid) != (i == 7) {
				t.Error(i, err)
			}
		})
	}
	group.Wait()
	saved := testenv.Must(filter.Decode(testenv.Must(os.ReadFile(path))))
	testenv.Equal(t, "bits", saved.(*filter.Bloom).Bits(), bloomOf(filter.Config{}, urls(0, 700)).Bits())
}

// FuzzDecode mends the checksum, so that changes reach the checks behind it.
func FuzzDecode(f *testing.F) {
	for name := range samples {
		f.Add(testenv.Must(os.ReadFile(samplePath(name))))
	}
	keys := urls(0, 300)
	f.Fuzz(func(t *testing.T, data []byte) {
		body := slices.Clone(data[:max(len(data)-8, 0)])
		decoded, err := filter.Decode(binary.LittleEndian.AppendUint64(body, xxh3.Hash(body)))
		if err != nil {
			return
		}
		decoded.Estimate()
		again := testenv.Must(filter.Decode(encoded(decoded)))
		testenv.Equal(t, "found", countFound(again, keys), countFound(decoded, keys))
	})
}
