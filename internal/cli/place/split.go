package place

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/internal/atomicfile"
	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/cli/keyfile"
	"github.com/hashloom/hashloom/internal/input"
	"github.com/hashloom/hashloom/placement"
)

type splitFlags struct {
	tableFlags
	dir    string
	column keyfile.Column
}

func splitCommand() *cobra.Command {
	var f splitFlags
	cmd := &cobra.Command{
		Use:   "split --nodes FILE --dir DIR [FILE...]",
		Short: "Sort lines into a file for each node",
		Long: `Write each line, unchanged, to the file of the node that owns it. The rows of a
CSV go by their key column, and every file gets the header.

A file has its node's name, with %XX for what a file name cannot hold. Files of
those names in DIR are replaced, once all input has been read.`,
		Example: `  hashloom place split --nodes nodes.txt --dir shards urls.txt
  hashloom place split --nodes nodes.txt --dir shards --column user_id orders.csv`,
		RunE: f.run,
	}
	f.register(cmd)
	cmd.Flags().StringVar(&f.dir, "dir", "", "the folder `DIR` to write to, made if need be")
	command.Require(cmd, "dir")
	cobra.CheckErr(cmd.MarkFlagDirname("dir"))
	f.column.Register(cmd)
	return cmd
}

func (f *splitFlags) run(cmd *cobra.Command, paths []string) error {
	paths = command.OrStdin(paths)
	table, err := f.table(cmd)
	if err != nil {
		return err
	}
	var nodeNames, outputs []string
	for node := range table.Nodes() {
		nodeNames = append(nodeNames, node.Name)
	}
	names := fileNames(nodeNames)
	for _, name := range names {
		outputs = append(outputs, filepath.Join(f.dir, name))
	}
	if err := command.CheckFiles(append([]string{f.nodes}, paths...), outputs...); err != nil {
		return err
	}

	// A drained node gets an empty file, so that none is left from an earlier run.
	files, err := atomicfile.CreateSet(f.dir, names)
	if err != nil {
		return err
	}
	defer files.Discard()
	s := &splitter{table: table, files: files, pending: make([][]byte, len(names))}
	s.flushSize = min(maxFlushSize, pendingBytes/len(names))
	if err := input.Each(paths, func(file *input.File) error { return s.split(file, f.column) }); err != nil {
		return err
	}
	for node := range s.pending {
		if err := s.flush(node); err != nil {
			return err
		}
	}
	return files.Commit()
}

const (
	pendingBytes = 32 << 20 // over all nodes
	maxFlushSize = 256 << 10
)

type splitter struct {
	table     *placement.Table
	files     *atomicfile.Set
	pending   [][]byte // by node
	flushSize int

	joined input.Joined
}

func (s *splitter) split(file *input.File, column keyfile.Column) error {
	rows, err := column.Table(file)
	if err != nil {
		return err
	}
	header, err := s.joined.Add(file, rows)
	if err != nil {
		return err
	} else if rows == nil {
		return file.EachLine(func(line []byte, _ int) error { return s.add(s.table.IndexBytes(input.Key(line)), line) })
	}
	for node := range s.pending {
		s.pending[node] = append(s.pending[node], header...)
	}
	return rows.Each(func() error { return s.add(s.table.Index(keyfile.Key(rows)), rows.Raw()) })
}

func (s *splitter) add(node int, line []byte) error {
	if len(s.pending[node])+len(line) >= s.flushSize {
		if err := s.flush(node); err != nil {
			return err
		}
	}
	s.pending[node] = input.AppendLine(s.pending[node], line)
	return nil
}

func (s *splitter) flush(node int) error {
	data := s.pending[node]
	if s.pending[node] = data[:0]; cap(data) > 2*s.flushSize {
		s.pending[node] = nil // a long line must not pin its memory
	}
	return s.files.Append(node, data)
}
