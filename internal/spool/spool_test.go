package spool

import (
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/hashloom/hashloom/internal/testenv"
)

func TestReadsWhatWasWritten(t *testing.T) {
	data := make([]byte, (pagesInCore+2)*pageSize+5)
	testenv.Must(rand.NewChaCha8([32]byte{}).Read(data))
	dir := t.TempDir()
	for _, s := range []*Spool{New(""), New(dir)} {
		for _, size := range []int{0, 5, len(data)} {
			for piece := range slices.Chunk(data[:size], 700_001) {
				testenv.Must(s.Write(piece))
			}
			testenv.Equal(t, "spilled", s.file != nil, s.dir != "" && size > 5)
			testenv.Equal(t, "same bytes", bytes.Equal(testenv.Must(io.ReadAll(s.Reader())), data[:size]), true)
			s.Close()
		}
	}
	testenv.Equal(t, "files left", len(testenv.Must(os.ReadDir(dir))), 0)
}
