// Package fold turns a text into its tokens, in one letter case and one Unicode
// form, with zero bytes between them. docs/similar-spec.md defines the tokens.
package fold

import (
	"encoding/binary"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/hashloom/hashloom/internal/view"
)

const (
	pieceSize = 8 << 10 // a piece's buffers stay in the nearest caches
	block     = 64      // the bytes that the search for edges takes at once
	maxMarks  = 30      // how far back a mark moves, which keeps the time linear
	topBits   = 0x8080808080808080
)

// A Folder holds the buffers. The zero value is ready.
type Folder struct {
	out    []byte
	edges  []uint32
	closed int // where the zero after the last Alone token ends
}

// Next folds the first piece of text. Token i is folded[edges[2*i]:edges[2*i+1]],
// and 16 bytes can be read from its start. Both are valid until the next call.
func (f *Folder) Next(text string) (folded []byte, edges []uint32, rest string) {
	end := min(pieceSize, len(text))
	for end < len(text) && !startsAfresh(text[end:]) {
		end++
	}
	f.fold(text[:end])
	size := (len(f.out) + block) &^ (block - 1)
	f.out = append(f.out, make([]byte, size+16-len(f.out))...)
	f.edges = slices.Grow(f.edges[:0], size+block)
	return f.out, f.edges[:findEdges(f.edges[:size+block], f.out[:size])], text[end:]
}

// startsAfresh reports whether no token reaches into text from before it.
func startsAfresh(text string) bool {
	r, size := utf8.DecodeRuneInString(text)
	if r < utf8.RuneSelf {
		return ascii[r] == 0
	}
	return size > 1 && classOf(r) <= Alone && classOf(r) != Word
}

func (f *Folder) fold(text string) {
	f.out, f.closed = f.out[:0], -1
	for len(text) > 0 {
		if text[0] < utf8.RuneSelf {
			n := len(f.out)
			f.out = slices.Grow(f.out, len(text))
			done := foldASCII(f.out[n:n+len(text)], text)
			f.out, text = f.out[:n+done], text[done:]
		} else if done := f.ideographs(text); done > 0 {
			text = text[done:]
		} else {
			text = text[f.others(text):]
		}
	}
}

// ideographs is a short cut for Chinese and Japanese: a run of three-byte
// characters that are Alone or separators, and of line ends. It returns its length.
func (f *Folder) ideographs(text string) int {
	if text[0] < 0xe2 { // no such character, so most languages never need the widths
		return 0
	}
	out := slices.Grow(f.out, len(text)/3*aloneWidth+aloneWidth)
	written, done := spreadIdeographs(out[len(out):cap(out)], view.Bytes(text), ideographWidths())
	if f.out = out[:len(out)+written]; written > 0 && f.out[len(f.out)-1] != 0 {
		f.out = append(f.out, 0)
		f.closed = len(f.out)
	}
	return done
}

const aloneWidth = 4

// ideographWidths holds how many bytes a character takes when it is folded: a
// zero, and for one that is Alone its own three. It is 0 for all others.
var ideographWidths = sync.OnceValue(func() *[1 << 16]uint8 {
	widths := new([1 << 16]uint8)
	for r := rune(0x800); r < 1<<16; r++ {
		if class := classOf(r); class == Alone {
			widths[r] = aloneWidth
		} else if class == Separator && utf8.ValidRune(r) {
			widths[r] = 1
		}
	}
	return widths
})

func spreadIdeographs(out, source []byte, widths *[1 << 16]uint8) (written, done int) {
	for done+4 <= len(source) {
		bytes := binary.BigEndian.Uint32(source[done:done+4]) >> 8
		width := widths[uint16(bytes>>4&0xf000|bytes>>2&0xfc0|bytes&0x3f)]
		switch {
		case bytes&0xf0c0c0 == 0xe08080 && width != 0:
			binary.BigEndian.PutUint32(out[written:written+4], bytes)
			written, done = written+int(width), done+3
		case bytes>>16 == '\n':
			out[written], written, done = 0, written+1, done+1
		default:
			return written, done
		}
	}
	return written, done
}

// others folds characters up to the next for which there is a faster way, and
// returns their length.
func (f *Folder) others(text string) (done int) {
	for {
		r, size := utf8.DecodeRuneInString(text[done:])
		switch class := classOf(r); {
		case size == 1 && r == utf8.RuneError:
			// Texts in another encoding must not all look alike.
			f.out = append(f.out, text[done])
		case class == Word && size == 2:
			f.out = append(f.out, text[done], text[done+1])
		default:
			f.put(r, class)
		}
		done += size
		if done == len(text) || text[done]-0xe2 <= 0xe9-0xe2 ||
			done+8 <= len(text) && binary.LittleEndian.Uint64(view.Bytes(text)[done:])&topBits == 0 {
			return done
		}
	}
}

func (f *Folder) put(r rune, class Class) {
	switch {
	case class >= Expanded:
		for _, part := range class.expansion() {
			f.put(part, classOf(part))
		}
	case class >= Mark:
		f.attach(r, class)
	case class == Separator:
		f.out = append(f.out, 0)
	case class == Word:
		f.out = utf8.AppendRune(f.out, r)
	case class == Alone:
		f.out = append(utf8.AppendRune(append(f.out, 0), r), 0)
		f.closed = len(f.out)
	case class == Hangul:
		const vowels, finals = 21, 28
		r -= 0xac00
		f.out = utf8.AppendRune(utf8.AppendRune(f.out, 0x1100+r/(vowels*finals)), 0x1161+r/finals%vowels)
		if r%finals != 0 {
			f.out = utf8.AppendRune(f.out, 0x11a7+r%finals)
		}
	}
}

// attach adds a mark to the token before it, if there is one, in canonical order.
func (f *Folder) attach(mark rune, class Class) {
	at, alone := len(f.out), len(f.out) == f.closed
	if alone {
		at--
	} else if at == 0 || f.out[at-1] == 0 {
		return
	}
	for range maxMarks {
		before, size := utf8.DecodeLastRune(f.out[:at])
		if other := classOf(before); class == Mark || other <= class || other >= Expanded {
			break
		}
		at -= size
	}
	var bytes [utf8.UTFMax]byte
	f.out = slices.Insert(f.out, at, bytes[:utf8.EncodeRune(bytes[:], mark)]...)
	if alone {
		f.closed = len(f.out)
	}
}
