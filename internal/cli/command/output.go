package command

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"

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

// Write gives produce the file at path, or standard output if path is "" or "-".
// A file is left as it was unless produce succeeds. Produce may ignore write
// errors: the writer keeps the first.
func Write(path string, produce func(*bufio.Writer) error) error {
	if path == "" || path == input.Stdin {
		return buffered(stdout(), produce)
	}
	file, err := atomicfile.Create(path)
	if err != nil {
		return err
	}
	defer file.Discard()
	if err := buffered(file, produce); err != nil {
		return err
	}
	return file.Commit()
}

func buffered(w io.Writer, produce func(*bufio.Writer) error) error {
	buffer := bufio.NewWriterSize(w, 64<<10)
	err := produce(buffer)
	if flushErr := buffer.Flush(); err == nil {
		return flushErr
	}
	return err
}

func stdout() io.Writer {
	if term.IsTerminal(int(os.Stdout.Fd())) {
		return terminal{}
	}
	return os.Stdout
}

// A terminal cannot show results and a progress bar at once.
type terminal struct{}

func (terminal) Write(p []byte) (int, error) {
	progress.Off()
	return os.Stdout.Write(p)
}

// CheckDistinct refuses an output that would replace one of the inputs.
func CheckDistinct(output string, inputs ...string) error {
	written, err := os.Stat(output)
	if err != nil || !written.Mode().IsRegular() {
		return nil //nolint:nilerr // there is nothing to lose
	}
	for _, path := range inputs {
		read, err := os.Stat(path)
		if path == input.Stdin {
			read, err = os.Stdin.Stat()
		}
		if err == nil && os.SameFile(read, written) {
			return fmt.Errorf("%s is an input, and writing there would lose it", output)
		}
	}
	return nil
}

// ReportFlags say where a report goes, and in which form.
type ReportFlags struct {
	Output string
	JSON   bool
}

// Register adds -o and --json.
func (f *ReportFlags) Register(cmd *cobra.Command) {
	OutputFlag(cmd, &f.Output)
	cmd.Flags().BoolVar(&f.JSON, "json", false, "write JSON for programs")
}

// A Report has a form for people, and marshals to JSON for programs.
type Report interface {
	WriteText(w *bufio.Writer)
}

// Write writes the report as the flags ask.
func (f *ReportFlags) Write(report Report) error {
	return Write(f.Output, func(w *bufio.Writer) error {
		if !f.JSON {
			report.WriteText(w)
			return nil
		}
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(report)
	})
}

// Require marks flags that the command cannot do without.
func Require(cmd *cobra.Command, flags ...string) {
	for _, flag := range flags {
		cobra.CheckErr(cmd.MarkFlagRequired(flag))
	}
}
