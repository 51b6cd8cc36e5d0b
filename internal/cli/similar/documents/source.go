// Package documents reads documents from JSONL, CSV, Parquet, lines and folders,
// and writes some of them back unchanged.
package documents

import (
	"context"
	"fmt"
	"os"
	"strconv"

	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/input"
	"github.com/hashloom/hashloom/internal/parallel"
	"github.com/hashloom/hashloom/internal/spool"
)

// The formats.
const (
	JSONL   = "jsonl"
	CSV     = "csv"
	Parquet = "parquet"
	Lines   = "lines"
	Files   = "files" // each file is a document
)

// Formats lists them.
var Formats = []string{JSONL, CSV, Parquet, Lines, Files}

var byExtension = map[string]string{".csv": CSV, ".tsv": CSV, ".parquet": Parquet, ".txt": Lines}

// Options say how documents are read.
type Options struct {
	Format             string // "" goes by each input's name
	TextField, IDField string
	NeedID             bool // whether a record without the ID field is bad
	KeepBad            bool // whether a bad record is a document without text, or an error
	NameFiles          bool // whether a made-up ID names the file even if there is only one
}

// A Source is the inputs of a command.
type Source struct {
	options Options
	parts   []*part

	// Bad counts the bad records that were kept, and FirstBad is the first one's fault.
	Bad      int
	FirstBad error

	keeper *keeper // nil unless the documents are to be written back
}

// A part is one file of records, or files that are each a document.
type part struct {
	format string
	paths  []string
}

// A Block is a run of documents.
type Block struct {
	IDs, Texts spool.Items

	raw      spool.Items // the records as they stand in a text file
	bad      int
	firstBad error

	// What one goroutine has read, for another to parse.
	lines     []byte
	firstLine int
	path      string
	picker    *input.JSONPicker
}

const blockBytes = 128 << 10

// Open looks at the paths, and reads nothing yet.
func Open(paths []string, options Options) (*Source, error) {
	if options.IDField == options.TextField {
		return nil, command.Usagef("the ID and the text must be different fields")
	}
	s := &Source{options: options}
	s.options.NameFiles = options.NameFiles || len(paths) > 1
	for _, path := range paths {
		format, err := s.formatOf(path)
		if err != nil {
			return nil, err
		}
		if last := len(s.parts) - 1; format == Files && last >= 0 && s.parts[last].format == Files {
			s.parts[last].paths = append(s.parts[last].paths, path)
		} else {
			s.parts = append(s.parts, &part{format: format, paths: []string{path}})
		}
	}
	return s, nil
}

func (s *Source) formatOf(path string) (string, error) {
	if path != input.Stdin {
		info, err := os.Stat(path)
		switch {
		case err != nil:
			return "", err
		case info.IsDir() && s.options.Format != "" && s.options.Format != Files:
			return "", command.Usagef("%s is a folder; to read the records of its files, name them", path)
		case info.IsDir():
			return Files, nil
		}
	}
	if s.options.Format != "" {
		return s.options.Format, nil
	}
	if format, known := byExtension[input.Ext(path)]; known {
		return format, nil
	}
	return JSONL, nil
}

// stages are the two steps of reading. Fill runs for one block at a time, and
// parse, if there is one, for several at once.
type stages struct{ fill, parse func(*Block) error }

// Each calls work with the blocks of documents, several at once, and then drain
// with one at a time and in order. Each goroutine uses one W again and again.
func Each[W any](ctx context.Context, s *Source, work func(*Block, *W), drain func(*Block, *W) error) error {
	type job struct {
		block Block
		state W
	}
	for _, p := range s.parts {
		err := s.read(p, func(reader stages) error {
			return parallel.Pipeline(ctx, func(j *job) error {
				j.block.reset()
				return reader.fill(&j.block)
			}, func(j *job) error {
				if reader.parse != nil {
					if err := reader.parse(&j.block); err != nil {
						return err
					}
				}
				work(&j.block, &j.state)
				return nil
			}, func(j *job) error {
				if err := s.record(&j.block); err != nil {
					return err
				}
				return drain(&j.block, &j.state)
			})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Source) read(p *part, run func(stages) error) error {
	switch p.format {
	case Files:
		return s.readFiles(p, run)
	case Parquet:
		return s.readParquet(p.paths[0], run)
	}
	return input.With(p.paths[0], func(file *input.File) error {
		if p.format == CSV {
			return s.readTable(file, run)
		}
		return s.readLines(file, p.format == JSONL, run)
	})
}

func (s *Source) record(b *Block) error {
	if s.Bad += b.bad; s.FirstBad == nil {
		s.FirstBad = b.firstBad
	}
	if s.keeper == nil {
		return nil
	}
	return s.keeper.records.Append(&b.raw)
}

func (b *Block) reset() {
	b.IDs.Reset()
	b.Texts.Reset()
	b.raw.Reset()
	b.bad, b.firstBad = 0, nil
}

// tolerate returns the fault of a record, unless such records are to be kept.
func (s *Source) tolerate(b *Block, fault error) error {
	if !s.options.KeepBad {
		return fmt.Errorf("%w; --keep-bad lets such records through", fault)
	}
	if b.bad++; b.firstBad == nil {
		b.firstBad = fault
	}
	return nil
}

// addID makes an ID up from the record's place if it has none.
func (s *Source) addID(b *Block, id []byte, file string, place int) {
	if len(id) > 0 {
		b.IDs.Add(id)
		return
	}
	if s.options.NameFiles {
		b.IDs.Data = append(append(b.IDs.Data, file...), ':')
	}
	b.IDs.Data = strconv.AppendInt(b.IDs.Data, int64(place), 10)
	b.IDs.End()
}

func (s *Source) addRaw(b *Block, record []byte) {
	if s.keeper != nil {
		b.raw.Data = input.AppendLine(b.raw.Data, record)
		b.raw.End()
	}
}
