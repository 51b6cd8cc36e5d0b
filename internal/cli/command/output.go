package command

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/hashloom/hashloom/internal/atomicfile"
	"github.com/hashloom/hashloom/internal/input"
	"github.com/hashloom/hashloom/internal/progress"
)

// OutputFlag adds -o, whose value is for [Write].
func OutputFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVarP(path, "output", "o", "", "write to `FILE`, which appears whole or not at all")
}

// Write is [Outputs.Write] for a command with one output.
func Write(path string, produce func(*bufio.Writer) error) error {
	return WriteTogether(func(o *Outputs) error { return o.Write(path, produce) })
}

// WriteRaw is [Outputs.WriteRaw] for a command with one output.
func WriteRaw(path string, produce func(*bufio.Writer) error) error {
	return WriteTogether(func(o *Outputs) error { return o.WriteRaw(path, produce) })
}

// Outputs are the files of one run.
type Outputs struct{ files []*atomicfile.File }

// WriteTogether puts in place the files that write has written. If it fails, all
// are left as they were.
func WriteTogether(write func(*Outputs) error) error {
	var o Outputs
	if err := write(&o); err != nil {
		for _, file := range o.files {
			file.Discard()
		}
		return err
	}
	return atomicfile.CommitAll(o.files...)
}

// WriteRaw gives produce the file at path, or standard output if path is "" or "-".
// Produce may ignore write errors: the writer keeps the first.
func (o *Outputs) WriteRaw(path string, produce func(*bufio.Writer) error) error {
	// Opened anew, the device would have its own place in a file.
	if path == "" || path == input.Stdin || path == "/dev/stdout" {
		return buffered(stdout{term.IsTerminal(int(os.Stdout.Fd()))}, produce)
	}
	file, err := atomicfile.Create(path)
	if err != nil {
		return err
	}
	o.files = append(o.files, file)
	return buffered(file, produce)
}

// Write is WriteRaw for text. It compresses a file named .gz or .zst, since it
// will be read back by that name.
func (o *Outputs) Write(path string, produce func(*bufio.Writer) error) error {
	return o.WriteRaw(path, func(w *bufio.Writer) (err error) {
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

func buffered(w io.Writer, produce func(*bufio.Writer) error) error {
	buffer := bufio.NewWriterSize(w, 64<<10)
	err := produce(buffer)
	if flushErr := buffer.Flush(); err == nil {
		return flushErr
	}
	return err
}

type stdout struct{ isTerminal bool }

func (s stdout) Write(p []byte) (int, error) {
	if s.isTerminal {
		progress.Off() // it cannot show results and a bar at once
	}
	n, err := os.Stdout.Write(p)
	if errors.Is(err, syscall.EPIPE) {
		exitAs(syscall.SIGPIPE)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		pathErr.Path = "standard output"
	}
	return n, err
}
