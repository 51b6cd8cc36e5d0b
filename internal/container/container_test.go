package container_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/hashloom/hashloom/internal/container"
	"github.com/hashloom/hashloom/internal/testenv"
)

var (
	format   = container.Format{Name: "sample", Magic: "HLSAMPLE", Version: 2}
	sections = [][]byte{[]byte("first"), {}, bytes.Repeat([]byte{7}, 64)}
)

func encoded(sections ...[]byte) []byte {
	var file bytes.Buffer
	testenv.Must(format.Write(&file, sections...))
	return file.Bytes()
}

func TestKnownBytes(t *testing.T) {
	testenv.Equal(t, "digest", fmt.Sprintf("%.8x", sha256.Sum256(encoded(sections...))), "e8febbd9759cfa88")
}

func TestOpenKeepsChangesPrivate(t *testing.T) {
	path := testenv.File(t, "file", string(encoded(sections...)))
	file := testenv.Must(format.Open(path))
	testenv.Equal(t, "contents", file.Contents, container.Contents{Version: 2, Sections: sections})
	file.Sections[0][0]++
	testenv.OK(t, file.Close())
	testenv.OK(t, file.Close())
	testenv.Equal(t, "file", testenv.Must(os.ReadFile(path)), encoded(sections...))
}

func TestRefusals(t *testing.T) {
	whole := encoded(sections...)
	for i := range whole {
		changed := slices.Clone(whole)
		changed[i] ^= 1
		_, err := format.Parse(changed)
		testenv.ErrorHas(t, err, "file")
		_, err = format.Parse(whole[:max(i, 1)])
		testenv.ErrorHas(t, err, "cut short")
	}
	for content, cause := range map[string]string{"": "not a hashloom sample", "text": "not a hashloom sample", string(whole) + "x": "too many"} {
		_, err := format.Open(testenv.File(t, "name", content))
		testenv.ErrorHas(t, err, "name: ", cause)
	}
	_, err := format.Open(t.TempDir())
	testenv.ErrorHas(t, err, "regular file")
	_, err = container.Format{Name: "sample", Magic: format.Magic, Version: 1}.Parse(whole)
	testenv.ErrorHas(t, err, "later hashloom", "format 2")
}

func TestParameters(t *testing.T) {
	type pair struct{ A, B uint16 }
	section := container.Encode(pair{1, 2}, pair{3, 4})
	testenv.Equal(t, "values", testenv.Must(container.Decode[pair](section, 2)), []pair{{1, 2}, {3, 4}})
	_, err := container.Decode[pair](section, 1<<30)
	testenv.ErrorHas(t, err, "damaged")
}

func FuzzParse(f *testing.F) {
	f.Add(encoded(sections...))
	f.Fuzz(func(t *testing.T, data []byte) {
		if contents, err := format.Parse(data); err == nil {
			testenv.Equal(t, "size", len(encoded(contents.Sections...)), len(data))
		}
	})
}
