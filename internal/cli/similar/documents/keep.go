package documents

import (
	"bufio"
	"io"
	"os"
	"path/filepath"

	"github.com/hashloom/hashloom/internal/atomicfile"
	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/input"
	"github.com/hashloom/hashloom/internal/spool"
)

// A keeper holds what is needed to write documents back. Records of text are
// spooled, since a pipe cannot be read twice.
type keeper struct {
	output  string
	records *spool.List

	header []byte
	joined input.Joined

	files []string
	tree  *atomicfile.Tree

	parquet []*parquetFile
}

// Keep prepares for [Source.WriteKept] to output, before anything is read. It
// holds memory bytes and spills into dir. The source must then be closed.
func (s *Source) Keep(output, dir string, memory int64) (err error) {
	first := s.parts[0]
	for _, p := range s.parts {
		if p.format != first.format {
			return command.Usagef("the output has the format of the inputs, but %s is %s and %s is %s", first.paths[0], first.format, p.paths[0], p.format)
		}
	}
	k := &keeper{output: output, records: spool.NewList(dir, memory)}
	if first.format == Files {
		if info, err := os.Stat(first.paths[0]); err != nil || !info.IsDir() || len(first.paths) > 1 || output == "" || output == input.Stdin {
			return command.Usagef("to remove duplicate files, name one folder to read, and a new one with -o")
		}
		if k.tree, err = atomicfile.CreateTree(output); err != nil {
			return err
		}
	}
	s.keeper = k
	return nil
}

// Close drops what [Source.Keep] holds.
func (s *Source) Close() {
	if s.keeper.records.Close(); s.keeper.tree != nil {
		s.keeper.tree.Discard()
	}
}

func (k *keeper) setHeader(file *input.File, table *input.Table) error {
	header, err := k.joined.Add(file, table)
	k.header = append(k.header, header...)
	return err
}

// WriteKept writes the documents that have been read, unchanged and in order,
// leaving out those that are dropped.
func (s *Source) WriteKept(outputs *command.Outputs, dropped func(document int) bool) error {
	switch k := s.keeper; s.parts[0].format {
	case Files:
		return k.copyFiles(s.parts[0].paths[0], dropped)
	case Parquet:
		return outputs.WriteRaw(k.output, func(w *bufio.Writer) error { return copyRows(w, k.parquet, dropped) })
	default:
		return outputs.Write(k.output, func(w *bufio.Writer) error { return k.copyRecords(w, dropped) })
	}
}

func (k *keeper) copyRecords(w *bufio.Writer, dropped func(int) bool) error {
	w.Write(k.header)
	for first := 0; first < k.records.Len(); first++ {
		if dropped(first) {
			continue
		}
		end := first + 1
		for end < k.records.Len() && !dropped(end) {
			end++
		}
		kept, err := k.records.Range(first, end)
		if err != nil {
			return err
		}
		if err := copyThrough(w, kept); err != nil {
			return err
		}
		first = end
	}
	return nil
}

// copyThrough always uses w's buffer, where io.Copy would make a system call for each short run.
func copyThrough(w *bufio.Writer, r *io.SectionReader) error {
	for left := r.Size(); left > 0; {
		if w.Available() == 0 {
			if err := w.Flush(); err != nil {
				return err
			}
		}
		piece := w.AvailableBuffer()[:min(left, int64(w.Available()))]
		if _, err := io.ReadFull(r, piece); err != nil {
			return err
		}
		if _, err := w.Write(piece); err != nil {
			return err
		}
		left -= int64(len(piece))
	}
	return nil
}

func (k *keeper) copyFiles(root string, dropped func(int) bool) error {
	for document, path := range k.files {
		if dropped(document) {
			continue
		}
		name, err := filepath.Rel(root, path)
		if err != nil {
			return err
		}
		if err := k.tree.Copy(name, path); err != nil {
			return err
		}
	}
	return k.tree.Commit()
}
