package filter

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"unsafe"

	"github.com/hashloom/hashloom/filter/internal/fuse"
	"github.com/hashloom/hashloom/internal/container"
)

// format is specified in docs/filter-format.md.
var format = container.Format{Name: "filter", Magic: "HLFILTER", Version: 1}

// kinds are stored as their place in this list.
var kinds = []Kind{KindBloom, KindFuse, KindScalable}

// A record is the first section of a file, and of each stage of a scalable filter.
type record struct {
	Kind     uint32
	Width    uint32 // lanes of a Bloom filter, or bits of a fingerprint
	Capacity uint64
	Rate     float64
	Count    uint64
}

func describe(info Info, width int) []byte {
	return container.Encode(record{uint32(slices.Index(kinds, info.Kind)), uint32(width), info.Capacity, info.Rate, info.Count})
}

func (f *Bloom) sections() [][]byte {
	return [][]byte{describe(f.Info(), int(f.array.Lanes)), f.Bits()}
}

// WriteTo writes the filter's file.
func (f *Bloom) WriteTo(w io.Writer) (int64, error) { return format.Write(w, f.sections()...) }

// WriteTo writes the filter's file.
func (f *Fuse) WriteTo(w io.Writer) (int64, error) {
	return format.Write(w, describe(f.Info(), int(f.table.Width)), container.Encode(f.table.Shapes()...), f.table.Bits)
}

// WriteTo writes the filter's file.
func (f *Scalable) WriteTo(w io.Writer) (int64, error) {
	sections := [][]byte{describe(f.Info(), 0)}
	for _, stage := range f.stages {
		sections = append(sections, stage.sections()...)
	}
	return format.Write(w, sections...)
}

// Decode returns the filter whose file is data, and uses that memory in place. It
// refuses a file that is damaged, cut or not a filter.
func Decode(data []byte) (Filter, error) {
	contents, err := format.Parse(data)
	if err != nil {
		return nil, err
	}
	if uintptr(unsafe.Pointer(&data[0]))%8 != 0 { // a Concurrent needs whole words
		return Decode(append(make([]byte, 0, len(data)+8), data...))
	}
	return decode(contents.Sections)
}

var errSections = container.Damagedf("it has the wrong sections")

func decode(sections [][]byte) (Filter, error) {
	if len(sections) == 0 {
		return nil, errSections
	}
	records, err := container.Decode[record](sections[0], 1)
	if err != nil {
		return nil, err
	}
	r, rest := records[0], sections[1:]
	if r.Kind >= uint32(len(kinds)) {
		return nil, errors.New("this kind of filter needs a later hashloom")
	}
	var f Filter
	switch kind := kinds[r.Kind]; {
	case kind == KindBloom && len(rest) == 1:
		f, err = RestoreBloom(Info{kind, r.Capacity, r.Rate, r.Count, uint64(len(rest[0])), int(r.Width)}, rest[0])
	case kind == KindFuse && len(rest) == 2:
		f, err = decodeFuse(r, rest[0], rest[1])
	case kind == KindScalable && len(rest) >= 2:
		f, err = decodeScalable(r, rest)
	default:
		return nil, errSections
	}
	if err != nil {
		return nil, container.Damagedf("%v", err)
	}
	return f, nil
}

func decodeFuse(r record, shards, cells []byte) (*Fuse, error) {
	shapes, err := container.Decode[fuse.Shape](shards, len(shards)/binary.Size(fuse.Shape{}))
	if err != nil {
		return nil, err
	}
	table, err := fuse.Restore(uint64(r.Width), shapes, cells)
	return &Fuse{table, r.Rate, r.Count}, cmp.Or(err, CheckRate(r.Rate))
}

func decodeScalable(r record, sections [][]byte) (*Scalable, error) {
	f := &Scalable{rate: r.Rate}
	for pair := range slices.Chunk(sections, 2) {
		stage, _ := decode(pair)
		bloom, ok := stage.(*Bloom)
		if !ok {
			return nil, errors.New("a stage is not a Bloom filter")
		}
		f.stages = append(f.stages, bloom)
	}
	return f, CheckRate(r.Rate)
}
