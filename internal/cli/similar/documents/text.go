package documents

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/hashloom/hashloom/internal/input"
	"github.com/hashloom/hashloom/internal/view"
)

// NewPicker returns a picker for [Options.Pick].
func (o *Options) NewPicker() *input.JSONPicker {
	return &input.JSONPicker{Fields: []input.JSONField{{Name: o.IDField}, {Name: o.TextField}}}
}

// Pick returns the ID and the text of a line of JSON, valid until the picker is used again.
func (o *Options) Pick(picker *input.JSONPicker, line []byte) (id, text []byte, err error) {
	if err := picker.Pick(line); err != nil {
		return nil, nil, err
	}
	id, field := picker.Fields[0].Value, &picker.Fields[1]
	switch {
	case !field.IsString && len(field.Value) > 0:
		return id, nil, fmt.Errorf("the field %q is not a string", o.TextField)
	case !field.IsString:
		return id, nil, fmt.Errorf("the field %q is missing or null (see --text-field)", o.TextField)
	case o.NeedID && len(id) == 0:
		return nil, nil, fmt.Errorf("the field %q is missing or empty", o.IDField)
	}
	return id, field.Value, nil
}

func (s *Source) readLines(file *input.File, isJSON bool, run func(stages) error) error {
	next := 1
	return run(stages{
		fill: func(b *Block) (err error) {
			b.lines, err = file.Block(b.lines)
			b.firstLine, next = next, next+bytes.Count(b.lines, []byte{'\n'})
			return err
		},
		parse: func(b *Block) error {
			number := b.firstLine - 1
			for line := range bytes.Lines(b.lines) {
				if number++; !isJSON {
					s.addID(b, nil, file.Name, number)
					b.Texts.Add(line)
					s.addRaw(b, line)
				} else if err := s.addJSON(b, line, file, number); err != nil {
					return err
				}
			}
			return nil
		},
	})
}

func (s *Source) addJSON(b *Block, line []byte, file *input.File, number int) error {
	start := bytes.TrimSpace(line)
	if len(start) == 0 {
		return nil
	}
	if b.picker == nil {
		b.picker = s.options.NewPicker()
	}
	id, text, err := s.options.Pick(b.picker, line)
	if err != nil {
		if number == 1 && start[0] != '{' {
			err = fmt.Errorf("%w (JSONL has one object a line; --format names other formats)", err)
		}
		if err := s.tolerate(b, file.At(number, err)); err != nil {
			return err
		}
	}
	s.addID(b, id, file.Name, number)
	b.Texts.Add(text)
	s.addRaw(b, line)
	return nil
}

func (s *Source) readTable(file *input.File, run func(stages) error) error {
	const idColumn, textColumn = 0, 1
	table, err := file.Table(input.Column{Names: []string{s.options.IDField}, Optional: !s.options.NeedID}, input.Named(s.options.TextField))
	if err != nil {
		return err
	}
	if s.keeper != nil {
		if err := s.keeper.setHeader(file, table); err != nil {
			return err
		}
	}
	ended := false
	return run(stages{fill: func(b *Block) error {
		if ended {
			return io.EOF
		}
		for size := 0; size < blockBytes; size += len(table.Raw()) {
			if err := table.Next(); errors.Is(err, io.EOF) {
				ended = true
				return nil
			} else if err != nil {
				return err
			}
			s.addID(b, view.Bytes(table.Text(idColumn)), file.Name, table.Line())
			b.Texts.Add(view.Bytes(table.Cell(textColumn)))
			s.addRaw(b, table.Raw())
		}
		return nil
	}})
}

func (s *Source) readFiles(p *part, run func(stages) error) error {
	paths, err := input.FilesBelow(p.paths)
	if err != nil {
		return err
	}
	if s.keeper != nil {
		s.keeper.files = paths
	}
	return run(stages{
		fill: func(b *Block) error {
			if len(paths) == 0 {
				return io.EOF
			}
			b.path, paths = paths[0], paths[1:]
			return nil
		},
		parse: func(b *Block) error {
			text := bytes.NewBuffer(b.Texts.Data)
			err := input.With(b.path, func(file *input.File) error {
				n, err := text.ReadFrom(io.LimitReader(file, input.MaxLine+1))
				if n > input.MaxLine {
					return fmt.Errorf("%s: the document is longer than the limit of %d MiB", file.Name, input.MaxLine>>20)
				}
				return err
			})
			if b.Texts.Data = text.Bytes(); err != nil {
				b.Texts.Reset()
				err = s.tolerate(b, err)
			}
			b.Texts.End()
			b.IDs.Add(view.Bytes(b.path))
			return err
		},
	})
}
