package command

import (
	"bufio"
	"io"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// WritePacked is [Write], and compresses a file that is named .gz or .zst.
func WritePacked(path string, produce func(*bufio.Writer) error) error {
	return Write(path, func(w *bufio.Writer) (err error) {
		var packer io.WriteCloser
		switch strings.ToLower(filepath.Ext(path)) {
		case ".gz":
			packer = gzip.NewWriter(w)
		case ".zst":
			if packer, err = zstd.NewWriter(w, zstd.WithZeroFrames(true)); err != nil {
				return err
			}
		default:
			return produce(w)
		}
		if err := buffered(packer, produce); err != nil {
			return err
		}
		return packer.Close()
	})
}
