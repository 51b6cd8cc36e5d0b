package documents

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/parquet-go/parquet-go"

	"github.com/hashloom/hashloom/internal/input"
)

// A parquetFile is one that has been read, and will be again.
type parquetFile struct {
	path   string
	info   os.FileInfo
	schema *parquet.Schema
}

func withParquet(path string, visit func(*parquet.File, os.FileInfo) error) error {
	if path == input.Stdin {
		return errors.New("name the Parquet file: it cannot be read from standard input")
	}
	source, err := os.Open(path)
	if err != nil {
		return err
	}
	defer source.Close() //nolint:errcheck // it is only read
	info, err := source.Stat()
	if err != nil {
		return err
	}
	var file *parquet.File
	err = guarded(path, func() (err error) {
		file, err = parquet.OpenFile(source, info.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
		return err
	})
	if err != nil {
		return err
	}
	return visit(file, info)
}

// guarded names the file in an error. The library panics on some damaged files.
func guarded(path string, read func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
		if err != nil { // not wrapped: an io.EOF must not pass for the end of the input
			err = fmt.Errorf("%s: cannot be read as Parquet: %s", path, err.Error())
		}
	}()
	return read()
}

func (s *Source) readParquet(path string, run func(stages) error) error {
	return withParquet(path, func(file *parquet.File, info os.FileInfo) error {
		text, found := file.Schema().Lookup(s.options.TextField)
		if !found || text.MaxRepetitionLevel > 0 || text.Node.Type().Kind() != parquet.ByteArray {
			return fmt.Errorf("%s: there is no column %q of strings (see --text-field)", path, s.options.TextField)
		}
		r := &parquetReader{source: s, path: path, rows: int(file.NumRows()), texts: newColumn(file, text)}
		defer r.texts.close()
		if id, found := file.Schema().Lookup(s.options.IDField); found && id.MaxRepetitionLevel == 0 {
			r.ids = newColumn(file, id)
			defer r.ids.close()
		} else if s.options.NeedID {
			return fmt.Errorf("%s: there is no column %q of single values", path, s.options.IDField)
		}
		if k := s.keeper; k != nil {
			if k.parquet = append(k.parquet, &parquetFile{path, info, file.Schema()}); !parquet.EqualNodes(k.parquet[0].schema, file.Schema()) {
				return fmt.Errorf("%s: the schema is not that of the first file, so their rows cannot go into one", path)
			}
		}
		return run(stages{fill: r.fill})
	})
}

type parquetReader struct {
	source     *Source
	path       string
	texts, ids *column // ids may be nil
	row, rows  int
	id         []byte
}

func (r *parquetReader) fill(b *Block) error {
	if r.row >= r.rows {
		return io.EOF
	}
	for r.row < r.rows && len(b.Texts.Data)+len(b.IDs.Data) < blockBytes {
		var id, text parquet.Value
		err := guarded(r.path, func() (err error) {
			if text, err = r.texts.next(); err == nil && r.ids != nil {
				id, err = r.ids.next()
			}
			return err
		})
		if r.row++; err == nil && text.IsNull() {
			err = r.source.tolerate(b, fmt.Errorf("%s: row %d: the column %q is null", r.path, r.row, r.source.options.TextField))
		}
		if err != nil {
			return err
		}
		r.id = appendID(r.id[:0], id)
		r.source.addID(b, r.id, r.path, r.row)
		b.Texts.Add(text.ByteArray())
	}
	return nil
}

func appendID(dst []byte, id parquet.Value) []byte {
	switch {
	case id.IsNull():
		return dst
	case id.Kind() == parquet.ByteArray:
		return append(dst, id.ByteArray()...)
	case id.Kind() == parquet.FixedLenByteArray:
		return hex.AppendEncode(dst, id.ByteArray())
	case id.Kind() == parquet.Double:
		return fmt.Append(dst, id.Double())
	}
	return append(dst, id.String()...)
}

// A column reads the values of one column, through all the row groups.
type column struct {
	groups []parquet.RowGroup
	index  int
	reader parquet.ColumnChunkValueReader
	buffer [256]parquet.Value
	unread []parquet.Value
}

func newColumn(file *parquet.File, leaf parquet.LeafColumn) *column {
	return &column{groups: file.RowGroups(), index: leaf.ColumnIndex}
}

// next returns a value that is valid until the next call.
func (c *column) next() (parquet.Value, error) {
	for len(c.unread) == 0 {
		if c.reader == nil {
			if len(c.groups) == 0 {
				return parquet.Value{}, errors.New("a column has too few rows")
			}
			c.reader, c.groups = parquet.NewColumnChunkValueReader(c.groups[0].ColumnChunks()[c.index]), c.groups[1:]
		}
		n, err := c.reader.ReadValues(c.buffer[:])
		if err != nil && !errors.Is(err, io.EOF) {
			return parquet.Value{}, err
		}
		if c.unread = c.buffer[:n]; n == 0 {
			c.close()
		}
	}
	value := c.unread[0]
	c.unread = c.unread[1:]
	return value, nil
}

func (c *column) close() {
	if c.reader != nil {
		_ = c.reader.Close()
		c.reader = nil
	}
}

// copyRows writes one file with the schema, compression and metadata of the first.
func copyRows(w io.Writer, files []*parquetFile, dropped func(int) bool) error {
	c := rowCopier{dropped: dropped}
	for _, before := range files {
		err := withParquet(before.path, func(file *parquet.File, info os.FileInfo) error {
			if !info.ModTime().Equal(before.info.ModTime()) || info.Size() != before.info.Size() {
				return fmt.Errorf("%s changed while it was being read", before.path)
			}
			if c.writer == nil {
				c.writer = parquet.NewGenericWriter[any](w, file.Schema())
				for _, pair := range file.Metadata().KeyValueMetadata {
					value, _ := file.Lookup(pair.Key)
					c.writer.SetKeyValueMetadata(pair.Key, value)
				}
			}
			for _, group := range file.RowGroups() {
				if err := c.copyGroup(before.path, group); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return c.writer.Close()
}

type rowCopier struct {
	writer   *parquet.GenericWriter[any]
	dropped  func(int) bool
	document int
}

func (c *rowCopier) copyGroup(path string, group parquet.RowGroup) error {
	const maxGroupBytes = 32 << 20 // the writer holds a group in memory
	rows := group.Rows()
	defer rows.Close() //nolint:errcheck // it is only read
	buffer, kept, flushed := make([]parquet.Row, 64), []parquet.Row(nil), c.writer.Size()
	for left := group.NumRows(); left > 0; {
		var n int
		err := guarded(path, func() (err error) {
			if n, err = rows.ReadRows(buffer); n > 0 && errors.Is(err, io.EOF) {
				return nil
			}
			return err
		})
		if err != nil {
			return err
		}
		kept, left = kept[:0], left-int64(n)
		for _, row := range buffer[:n] {
			if c.document++; !c.dropped(c.document - 1) {
				kept = append(kept, row)
			}
		}
		if _, err = c.writer.WriteRows(kept); err == nil && c.writer.Size()-flushed > maxGroupBytes {
			err, flushed = c.writer.Flush(), c.writer.Size()
		}
		if err != nil {
			return err
		}
	}
	return c.writer.Flush()
}
