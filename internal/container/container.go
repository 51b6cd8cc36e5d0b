// Package container is the frame of hashloom's binary files: a magic number, a
// format version, sections of bytes and a checksum. docs/container.md specifies it.
//
// A file that is damaged, cut or of another format is refused whole. Sections
// are read in place, so no header can make a reader allocate more than the file
// holds.
package container

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/zeebo/xxh3"
)

// Alignment divides the offset of every section. It is the size of a cache line.
const Alignment = 64

const (
	magicSize    = 8
	fixedSize    = magicSize + 4 + 4 // with the version and the number of sections
	checksumSize = 8
)

// ErrDamaged is wrapped by the errors for files that are cut or changed.
var ErrDamaged = errors.New("the file is damaged")

// Damagedf returns an error that wraps [ErrDamaged].
func Damagedf(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrDamaged, fmt.Sprintf(format, args...))
}

// A Format is one kind of file.
type Format struct {
	Name    string // what messages call it
	Magic   string // eight bytes
	Version uint32 // the one that is written, and the highest that is read
}

// Contents is what a file holds.
type Contents struct {
	Version  uint32
	Sections [][]byte
}

// Write writes a file of the sections, and returns its size.
func (f Format) Write(w io.Writer, sections ...[]byte) (size int64, err error) {
	pieces := make([][][]byte, len(sections))
	for i := range sections {
		pieces[i] = sections[i : i+1]
	}
	return f.WritePieces(w, pieces...)
}

// WritePieces is [Format.Write] for sections that are not in one piece of memory.
func (f Format) WritePieces(w io.Writer, sections ...[][]byte) (size int64, err error) {
	header := binary.LittleEndian.AppendUint32([]byte(f.Magic), f.Version)
	header = binary.LittleEndian.AppendUint32(header, uint32(len(sections)))
	for _, section := range sections {
		length := 0
		for _, piece := range section {
			length += len(piece)
		}
		header = binary.LittleEndian.AppendUint64(header, uint64(length))
	}
	sum := xxh3.New()
	both := io.MultiWriter(w, sum)
	write := func(p []byte) {
		if err == nil {
			var n int
			n, err = both.Write(p)
			size += int64(n)
		}
	}
	for _, part := range append([][][]byte{{header}}, sections...) {
		for _, piece := range part {
			write(piece)
		}
		write(make([]byte, -size&(Alignment-1)))
	}
	write(binary.LittleEndian.AppendUint64(nil, sum.Sum64()))
	return size, err
}

// Parse checks a whole file. The sections share the memory of data.
func (f Format) Parse(data []byte) (Contents, error) {
	if len(data) == 0 || !bytes.HasPrefix([]byte(f.Magic), data[:min(len(data), magicSize)]) {
		return Contents{}, fmt.Errorf("not a hashloom %s file", f.Name)
	}
	cut := Damagedf("it is cut short, at %d bytes", len(data))
	if len(data) < Alignment+checksumSize {
		return Contents{}, cut
	}
	version := binary.LittleEndian.Uint32(data[magicSize:])
	if version == 0 || version > f.Version {
		return Contents{}, fmt.Errorf("the file is damaged or needs a later hashloom: it has %s format %d, and the latest known is %d", f.Name, version, f.Version)
	}
	count := uint64(binary.LittleEndian.Uint32(data[magicSize+4:]))
	end := uint64(len(data) - checksumSize)
	offset := aligned(fixedSize + 8*count)
	if offset > end {
		return Contents{}, cut
	}
	if count > MaxSections {
		return Contents{}, Damagedf("it claims %d sections", count)
	}
	contents := Contents{Version: version}
	for i := range count {
		size := binary.LittleEndian.Uint64(data[fixedSize+8*i:])
		if size > end || offset+aligned(size) > end {
			return Contents{}, cut
		}
		contents.Sections = append(contents.Sections, data[offset:offset+size:offset+size])
		offset += aligned(size)
	}
	switch {
	case offset != end:
		return Contents{}, Damagedf("it has %d bytes too many", end-offset)
	case xxh3.Hash(data[:end]) != binary.LittleEndian.Uint64(data[end:]):
		return Contents{}, Damagedf("bad checksum")
	}
	return contents, nil
}

// MaxSections is the limit on the sections of a file.
const MaxSections = 1024

func aligned(size uint64) uint64 { return (size + Alignment - 1) &^ (Alignment - 1) }

// Encode returns a section of parameters. P is a struct of fixed-size numbers.
func Encode[P any](parameters ...P) []byte {
	section, err := binary.Append(nil, binary.LittleEndian, parameters)
	if err != nil {
		panic(err) // P has no fixed size
	}
	return section
}

// Decode reads a section that [Encode] made of count values.
func Decode[P any](section []byte, count int) ([]P, error) {
	if size := binary.Size(new(P)); len(section)%size != 0 || len(section)/size != count {
		return nil, Damagedf("a section of %d bytes should hold %d records of %d", len(section), count, size)
	}
	parameters := make([]P, count)
	_, err := binary.Decode(section, binary.LittleEndian, parameters)
	return parameters, err
}
